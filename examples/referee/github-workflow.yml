# Copy to .github/workflows/referee.yml in the paper's repository. Set the repository variable
# BOUNDCALC to what pip should install, such as git+https://.../boundcalc@COMMIT.
name: referee
on: [push, pull_request]
permissions:
  actions: read
  contents: read
  security-events: write
jobs:
  referee:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$BOUNDCALC"
        env:
          BOUNDCALC: ${{ vars.BOUNDCALC }}
      - uses: actions/cache@v4
        with:
          path: ~/.cache/boundcalc
          key: boundcalc-${{ github.sha }}
          restore-keys: boundcalc-
      - run: boundcalc referee paper.tex -o referee.sarif -o referee.html
      - name: Mark the suspects on their lines
        if: ${{ !cancelled() && hashFiles('referee.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: referee.sarif
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: referee-report
          path: referee.html
