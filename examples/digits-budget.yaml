# You give the data, a model and a budget, and the study decides the rest.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata:
  name: digits-budget
spec:
  dataset: {name: digits, validation: 0.2, test: 0.2}
  model: {name: convnet}
  budget: {epochs: 120}
