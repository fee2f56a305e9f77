# Chooses a pretrained network for the folder photographs/CLASS/*.jpg beside this file, and
# fine-tunes it. It downloads the weights.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: photographs}
spec:
  dataset: {uri: photographs, validation: 0.15, test: 0.15}
  budget: {gpuHours: 0.5}
