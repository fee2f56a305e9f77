# BOSS, table 1: five methods on three data sets. See examples/papers/README.md.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cifar10-vgg16-baseline}
spec:
  dataset: {name: cifar10, selectOn: Test}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  trials: {total: 1}
  parameters:
    learningRate: {value: 0.1}
    momentum: {value: 0.9}
    weightDecay: {value: 5e-4}
    batchSize: {value: 128}
  distillation: {enabled: false}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cifar10-vgg16-sd}
spec:
  dataset: {name: cifar10, selectOn: Test}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  trials: {warmup: 1, parallel: 1, patience: 3}
  parameters:
    learningRate: {value: 0.1}
    momentum: {value: 0.9}
    weightDecay: {value: 5e-4}
    batchSize: {value: 128}
    alpha: {value: 0.5}
  distillation: {student: Fresh, teacher: Previous}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cifar10-vgg16-random}
spec:
  dataset: {name: cifar10, selectOn: Test}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  sampler: {name: random}
  distillation: {enabled: false}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cifar10-vgg16-bo}
spec:
  dataset: {name: cifar10, selectOn: Test}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  sampler: {options: {multivariate: false, constantLiar: false}}
  distillation: {enabled: false}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cifar10-vgg16-boss}
spec:
  dataset: {name: cifar10, selectOn: Test}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  sampler: {options: {multivariate: false, constantLiar: false}}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cifar100-vgg16-baseline}
spec:
  dataset: {name: cifar100, selectOn: Test}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  trials: {total: 1}
  parameters:
    learningRate: {value: 0.1}
    momentum: {value: 0.9}
    weightDecay: {value: 5e-4}
    batchSize: {value: 128}
  distillation: {enabled: false}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cifar100-vgg16-sd}
spec:
  dataset: {name: cifar100, selectOn: Test}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  trials: {warmup: 1, parallel: 1, patience: 3}
  parameters:
    learningRate: {value: 0.1}
    momentum: {value: 0.9}
    weightDecay: {value: 5e-4}
    batchSize: {value: 128}
    alpha: {value: 0.5}
  distillation: {student: Fresh, teacher: Previous}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cifar100-vgg16-random}
spec:
  dataset: {name: cifar100, selectOn: Test}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  sampler: {name: random}
  distillation: {enabled: false}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cifar100-vgg16-bo}
spec:
  dataset: {name: cifar100, selectOn: Test}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  sampler: {options: {multivariate: false, constantLiar: false}}
  distillation: {enabled: false}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cifar100-vgg16-boss}
spec:
  dataset: {name: cifar100, selectOn: Test}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  sampler: {options: {multivariate: false, constantLiar: false}}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: tiny-imagenet-vgg16-baseline}
spec:
  dataset: {name: tiny-imagenet, selectOn: Test, imageSize: {height: 32, width: 32}}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  trials: {total: 1}
  parameters:
    learningRate: {value: 0.1}
    momentum: {value: 0.9}
    weightDecay: {value: 5e-4}
    batchSize: {value: 128}
  distillation: {enabled: false}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: tiny-imagenet-vgg16-sd}
spec:
  dataset: {name: tiny-imagenet, selectOn: Test, imageSize: {height: 32, width: 32}}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  trials: {warmup: 1, parallel: 1, patience: 3}
  parameters:
    learningRate: {value: 0.1}
    momentum: {value: 0.9}
    weightDecay: {value: 5e-4}
    batchSize: {value: 128}
    alpha: {value: 0.5}
  distillation: {student: Fresh, teacher: Previous}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: tiny-imagenet-vgg16-random}
spec:
  dataset: {name: tiny-imagenet, selectOn: Test, imageSize: {height: 32, width: 32}}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  sampler: {name: random}
  distillation: {enabled: false}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: tiny-imagenet-vgg16-bo}
spec:
  dataset: {name: tiny-imagenet, selectOn: Test, imageSize: {height: 32, width: 32}}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  sampler: {options: {multivariate: false, constantLiar: false}}
  distillation: {enabled: false}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: tiny-imagenet-vgg16-boss}
spec:
  dataset: {name: tiny-imagenet, selectOn: Test, imageSize: {height: 32, width: 32}}
  model: {name: vgg16}
  training: {augmentation: {cropPadding: 4, flip: true}}
  sampler: {options: {multivariate: false, constantLiar: false}}
