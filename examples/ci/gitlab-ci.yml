# Add to .gitlab-ci.yml. It expects aat among the devDependencies of your package.json.
api-tests:
  image: node:24
  script:
    - npm ci
    - npx --no-install aat run batch --report junit=reports/junit.xml --report html=reports/report.html
  # It also runs when the job is cancelled.
  after_script:
    - npx --no-install aat recover
  artifacts:
    when: always
    paths: [reports/report.html]
    expose_as: API test report
    reports:
      junit: reports/junit.xml
