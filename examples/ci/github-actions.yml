# Copy to .github/workflows/. It expects aat among the devDependencies of your package.json.
name: API tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      API_TOKEN: ${{ secrets.API_TOKEN }}
    steps:
      - uses: actions/checkout@v6
      - run: npm ci
      - run: npx --no-install aat run batch --shard ${{ matrix.shard }}/${{ strategy.job-total }} --output runs
      - name: Finish the cleanup of a cancelled run
        if: always()
        run: npx --no-install aat recover --output runs
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: runs/batch-*
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: npm ci
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      - run: >-
          npx --no-install aat run merge shards --report "markdown=$GITHUB_STEP_SUMMARY"
          --report junit=reports/junit.xml --report html=reports/report.html
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: reports
          path: reports
