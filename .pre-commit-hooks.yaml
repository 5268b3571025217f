- id: boundcalc-referee
  name: check the paper's steps
  description: Fails if a step of the paper is suspect. Give the main file in args.
  entry: boundcalc referee
  args: [.]
  language: python
  files: \.(tex|sty|cls)$|boundcalc\.toml$
  pass_filenames: false
