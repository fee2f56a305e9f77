# Adds up the digits in an image. To write its data, run sample_pairs.py in this folder.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: regression}
spec:
  task: Regression
  dataset: {uri: pairs, index: {path: labels.csv, label: sum}}
  model: {name: convnet}
  budget: {epochs: 60}
