# 16-bit chest X-rays in S3, with a table of labels and patients. See docs/guides/data.md.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: x-rays}
spec:
  dataset:
    uri: s3://radiology/chest
    index: {path: labels.csv, image: file, label: finding, group: patient}
    imageSize: {height: 224, width: 224}
    validation: 0.15
    test: 0.15
  # With no internet, add weights: {uri: s3://..., digest: "sha256:..."}.
  model: {name: timm/resnet50.a1_in1k}
  metric: {name: auc}
  training:
    epochs: 20
    optimizer: {name: adamw}
    balanceClasses: true
    microBatchSize: 64
    augmentation: {cropPadding: 16}
  trials: {total: 32, parallel: 4}
  export: {formats: [safetensors, onnx]}
