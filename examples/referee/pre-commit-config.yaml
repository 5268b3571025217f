# Copy to .pre-commit-config.yaml in the paper's repository, and run: pre-commit install
# It uses the boundcalc that is on your PATH. If the project file holds your answers, add
# --project boundcalc.toml to the entry.
repos:
  - repo: local
    hooks:
      - id: boundcalc-referee
        name: check the paper's steps
        entry: boundcalc referee paper.tex
        language: system
        files: \.(tex|sty|cls)$|boundcalc\.toml$
        pass_filenames: false
