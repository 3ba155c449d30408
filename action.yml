name: aat
description: Runs an aat suite, finishes its cleanup, and publishes its report
inputs:
  arguments:
    description: What follows "aat", split at spaces. Any command that runs tests will do.
    default: run batch
  working-directory:
    description: The project's folder
    default: .
  artifact:
    description: The name of the artifact that holds the JUnit and HTML reports
    default: aat-report
runs:
  using: composite
  steps:
    - name: Build aat
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        npx -y deno@2.9.6 task -q build "$RUNNER_TEMP/aat"
    - name: Run the tests
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        AAT_ARGUMENTS: ${{ inputs.arguments }}
      run: |
        read -r -a words <<<"$AAT_ARGUMENTS"
        exec "$RUNNER_TEMP/aat/aat" "${words[@]}" --report "markdown=$GITHUB_STEP_SUMMARY" \
          --report "junit=$RUNNER_TEMP/aat-report/junit.xml" --report "html=$RUNNER_TEMP/aat-report/report.html"
    - name: Finish the cleanup of a cancelled run
      if: cancelled()
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$RUNNER_TEMP/aat/aat" recover'
    - uses: actions/upload-artifact@v6
      if: always()
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/aat-report
