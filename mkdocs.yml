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
    - media: "(prefers-color-scheme)"
      primary: blue grey
      toggle: {icon: material/brightness-auto, name: Switch to light}
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
      toggle: {icon: material/brightness-7, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
      toggle: {icon: material/brightness-4, name: Follow the system}

plugins:
  - search:
      separator: '[\s\-.,:;=/()\[\]{}"`]+'   # So that maxFailed finds trials.maxFailed.

extra:
  polyfills: [assets/search-from-disk.js]
extra_css: [assets/fields.css]

markdown_extensions:
  - attr_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3            # Each field is a heading of level 4, which the search can find.
      # The anchors that a heading has when a code host shows the Markdown.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/script.md
      - tutorials/images.md
      - tutorials/cluster.md
  - Guides:
      - guides/scripts.md
      - guides/data.md
      - guides/choosing-a-model.md
      - guides/fine-tuning.md
      - guides/own-code.md
      - guides/tasks.md
      - guides/segmentation.md
      - guides/search.md
      - guides/budget.md
      - guides/augmentation.md
      - guides/studies.md
      - guides/results.md
      - guides/advice.md
      - guides/install.md
      - guides/gpus.md
      - guides/nodes.md
      - guides/teams.md
      - guides/operations.md
  - Reference:
      - reference/bossstudy.md
      - reference/augsearch.md
      - reference/values.md
      - reference/commands.md
      - reference/python.md
      - reference/reasons.md
      - reference/data-formats.md
      - reference/scripts.md
      - reference/report.md
      - reference/trial-contract.md
      - reference/documents.md
      - reference/limits.md
      - reference/methods.md
      - reference/benchmarks.md
  - Development:
      - repository/CONTRIBUTING.md
      - architecture.md
      - development/testing.md
      - development/releasing.md
      - repository/CHANGELOG.md
      - repository/SECURITY.md
