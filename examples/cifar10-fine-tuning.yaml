# Fine-tunes an ImageNet network on 2,000 images. It downloads the weights and the data.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cifar10-fine-tuning}
spec:
  dataset:
    name: cifar10
    trainSamples: 2000
    validation: 500
    imageSize: {height: 64, width: 64}
  model: {name: timm/resnet18.a1_in1k}
  training:
    augmentation: {flip: true}
  budget: {epochs: 30}
