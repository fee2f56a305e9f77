site_name: boss-operator
site_description: Hyperparameter search that keeps its networks, on Kubernetes or a laptop
use_directory_urls: false   # So that the site can be read from a folder.
hooks: [tools/docs/hooks.py]
watch: [crds, schemas, charts, examples]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false               # It would fetch them from another site.
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey}

markdown_extensions:
  - attr_list
  - def_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # The anchors that a heading has when a code host shows the Markdown.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/script.md
      - tutorials/images.md
      - tutorials/cluster.md
  - How-tos:
      - laptop.md
      - Set up a study:
          - scripts.md
          - data.md
          - splits.md
          - fine-tuning.md
          - segmentation.md
          - own-code.md
          - policies.md
          - continuing.md
          - check.md
      - Use the result:
          - report.md
          - winner.md
          - predict.md
          - mlflow.md
      - Run a cluster:
          - install.md
          - gpus.md
          - gpu-check.md
          - teams.md
          - sharing.md
          - clusters.md
          - stores.md
          - operations.md
          - monitoring.md
          - backups.md
          - rollback.md
  - Reference:
      - command.md
      - python.md
      - bossstudy.md
      - augsearch.md
      - parameters.md
      - warnings.md
      - trial-contract.md
      - Every field:
          - reference/bossstudy.md
          - reference/augsearch.md
          - reference/documents.md
          - reference/values.md
      - glossary.md
  - Explanations:
      - budget.md
      - methods.md
      - life-cycle.md
      - workers.md
      - speed.md
      - architecture.md
      - Evidence:
          - equal-compute.md
          - measurements.md
          - papers.md
  - Project:
      - repository/CONTRIBUTING.md
      - testing.md
      - releasing.md
      - repository/CHANGELOG.md
      - repository/SECURITY.md
