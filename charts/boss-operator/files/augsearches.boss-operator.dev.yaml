# Generated from the types in boss_core by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: augsearches.boss-operator.dev
spec:
  group: boss-operator.dev
  names:
    kind: AugSearch
    plural: augsearches
    singular: augsearch
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Phase
      type: string
      jsonPath: .status.phase
      priority: 0
    - name: Stage
      type: string
      jsonPath: .status.stage
      priority: 0
    - name: Trials
      type: integer
      jsonPath: .status.trials.succeeded
      priority: 0
    - name: Total
      type: integer
      jsonPath: .status.plannedTrials
      priority: 0
    - name: Best
      type: number
      jsonPath: .status.rounded.best
      priority: 0
    - name: Searched
      type: number
      jsonPath: .status.rounded.searched
      priority: 1
    - name: No-Policy
      type: number
      jsonPath: .status.rounded.noPolicy
      priority: 1
    - name: Trivial
      type: number
      jsonPath: .status.rounded.trivial
      priority: 1
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Finished")].reason
      priority: 1
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
      priority: 0
    - name: Warning
      type: string
      jsonPath: .status.warnings[0].reason
      priority: 0
    schema:
      openAPIV3Schema:
        description: A search for a data augmentation policy, by Bayesian optimisation.
        type: object
        required:
        - spec
        properties:
          metadata:
            type: object
            properties:
              name:
                type: string
                maxLength: 63
          spec:
            properties:
              task:
                default: Classification
                description: What the network learns. Classification gives each image one class. MultiLabel
                  gives each image any number of labels, which it reads from dataset.index. Regression
                  gives each image a number, which it reads from dataset.index. SemiSupervised classifies,
                  and also learns from images that have no label. InstanceSegmentation finds each nucleus.
                  It reads folders of images and masks from dataset.uri, and flip also turns each patch
                  by a random number of right angles. Its networks are hovernet, hovernet-fast and, for
                  a CPU, hovernet-small. MODULE:CLASS names a Task of your own.
                maxLength: 256
                pattern: ^(Classification|MultiLabel|Regression|SemiSupervised|InstanceSegmentation|[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*)$
                type: string
              dataset:
                properties:
                  name:
                    enum:
                    - digits
                    - mnist
                    - fashion-mnist
                    - cifar10
                    - cifar100
                    - svhn
                    - svhn-extra
                    - tiny-imagenet
                    type: string
                    description: The name of a built-in data set. All but digits are downloaded, unless
                      `uri` is set.
                  uri:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: 'The s3:// URI or the path of the data. It can hold one folder for each
                      class or the files that `index` lists, or be a tar or zip archive of either, or
                      an .npz file. With `name`, it holds the files of that data set. Some tasks read
                      another layout: see `task`. In a cluster, a path must be on one of the pod''s volumes.'
                  index:
                    properties:
                      path:
                        description: The path of a CSV file with one row for each image, relative to
                          dataset.uri.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      image:
                        default: file
                        description: The column that holds each image's path.
                        maxLength: 256
                        minLength: 1
                        type: string
                      label:
                        default: label
                        description: The column that holds each image's class. For MultiLabel it holds
                          a list, such as a|b, and for Regression a number.
                        maxLength: 256
                        minLength: 1
                        type: string
                      group:
                        maxLength: 256
                        minLength: 1
                        type: string
                        description: A column that groups images, such as a patient ID. Images with the
                          same value stay in one split. If left out, the trainer looks for such a column.
                          Set it to None to use no column.
                      split:
                        maxLength: 256
                        minLength: 1
                        type: string
                        description: A column whose values are train, val or test. If left out, the trainer
                          looks for such a column. Set it to None to use no column.
                    required:
                    - path
                    type: object
                    description: A table that lists the images and their labels, to use instead of folder
                      names.
                  factory:
                    maxLength: 256
                    pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*$
                    type: string
                    description: Your own function, as MODULE:FUNCTION, that returns a PyTorch Dataset,
                      or one for each split.
                  args:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Keyword arguments for the factory.
                  validation:
                    default: 0.1
                    description: The size of the validation split, as a fraction or a number of images.
                      It is taken from the training images if the data has no such split.
                    exclusiveMinimum: true
                    maximum: 1000000000
                    type: number
                    minimum: 0
                  test:
                    maximum: 1000000000
                    minimum: 0
                    type: number
                    description: The size of the test split, as a fraction or a number of images. It
                      is taken from the training images if the data has no such split. Defaults to 0.1
                      if there are enough images. With 0, none is taken, so there is no testScore.
                  trainSamples:
                    maximum: 1000000000
                    minimum: 2
                    type: integer
                    description: If set, trials train on a stratified subset with this many images.
                  labeledSamples:
                    maximum: 1000000000
                    minimum: 2
                    type: integer
                    description: The number of training images that keep their labels, chosen as a stratified
                      subset. Only SemiSupervised takes this field.
                  unlabeledUri:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: The s3:// URI or the path of a folder or an archive of unlabelled images.
                      Only SemiSupervised takes this field.
                  labelNoise:
                    properties:
                      type:
                        default: Symmetric
                        description: The kind of noise. Symmetric resamples a label from all classes.
                          Asymmetric flips it to a similar class.
                        enum:
                        - Symmetric
                        - Asymmetric
                        type: string
                      rate:
                        description: The fraction of training images whose label is resampled or flipped.
                        exclusiveMinimum: true
                        maximum: 1
                        type: number
                        minimum: 0
                      flips:
                        additionalProperties:
                          maxLength: 256
                          minLength: 1
                          type: string
                        maxProperties: 1000
                        minProperties: 1
                        type: object
                        description: The class to which Asymmetric noise flips each class. Defaults to
                          the usual mapping for CIFAR-10 and CIFAR-100, and to the next class for other
                          data.
                    required:
                    - rate
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .flips
                      message: only Asymmetric noise has flips
                      rule: has(self.type) && self.type in ['Asymmetric'] || !has(self.flips)
                    description: Corrupts some training labels, in the same way in every trial.
                  imageSize:
                    properties:
                      height:
                        description: The height in pixels.
                        maximum: 4096
                        minimum: 4
                        type: integer
                      width:
                        description: The width in pixels.
                        maximum: 4096
                        minimum: 4
                        type: integer
                    required:
                    - height
                    - width
                    type: object
                    description: The size to which every image is resized, without cropping or padding.
                      If left out, all images must have the same size, except in fine-tuning. Fine-tuning
                      uses the input size of the pretrained weights. If the images are small and all
                      of one size, it enlarges them four times instead, rounded up to a multiple of 32
                      and to at least 96 pixels.
                  types:
                    additionalProperties:
                      items:
                        maximum: 65535
                        minimum: 1
                        type: integer
                      maxItems: 32
                      minItems: 1
                      type: array
                    maxProperties: 64
                    minProperties: 1
                    type: object
                    description: 'The name of each type of nucleus, with the numbers that mark it in
                      the files, as in {epithelial: [3, 4]}. If left out, types are neither read nor
                      learnt. Only InstanceSegmentation takes this field.'
                  splitSeed:
                    default: 0
                    description: The seed that decides which images go into which split, and which labels
                      are hidden or corrupted.
                    exclusiveMaximum: true
                    minimum: 0
                    type: integer
                    maximum: 2147483648
                  selectOn:
                    default: Validation
                    description: The split on which trials are scored and ranked. Test follows the BOSS
                      paper's protocol, and makes the result optimistic.
                    enum:
                    - Validation
                    - Test
                    type: string
                type: object
                x-kubernetes-validations:
                - fieldPath: .name
                  message: give name, uri or factory
                  rule: has(self.name) || has(self.uri) || has(self.factory)
                - fieldPath: .uri
                  message: must be s3://BUCKET/KEY or a path
                  rule: '!(has(self.uri) && self.uri.matches(''://'')) || has(self.uri) && self.uri.matches(''^s3://[^/]'')'
                - fieldPath: .uri
                  message: digits comes with the trainer and has no files
                  rule: '!(has(self.name) && self.name in [''digits''] && has(self.uri))'
                - fieldPath: .index
                  message: 'an index lists images of your own: give uri, and neither name nor factory'
                  rule: '!(has(self.index) && (has(self.name) || has(self.factory)))'
                - fieldPath: .factory
                  message: 'a factory reads and sizes its own data: leave out name and imageSize'
                  rule: '!(has(self.factory) && (has(self.name) || has(self.imageSize)))'
                - fieldPath: .factory
                  message: 'a factory has its own labels: leave out labelNoise, labeledSamples and unlabeledUri'
                  rule: '!(has(self.factory) && (has(self.labelNoise) || has(self.labeledSamples) ||
                    has(self.unlabeledUri)))'
                - fieldPath: .unlabeledUri
                  message: must be s3://BUCKET/KEY or a path
                  rule: '!(has(self.unlabeledUri) && self.unlabeledUri.matches(''://'')) || has(self.unlabeledUri)
                    && self.unlabeledUri.matches(''^s3://[^/]'')'
                - fieldPath: .unlabeledUri
                  message: 'digits takes no other images: give labeledSamples'
                  rule: '!(has(self.name) && self.name in [''digits''] && has(self.unlabeledUri))'
                - fieldPath: .args
                  message: only a factory takes args
                  rule: has(self.factory) || !has(self.args)
                - fieldPath: .validation
                  message: must be a share below 1 or a whole number of images
                  rule: '!has(self.validation) || self.validation < 1.0 || self.validation == double(int(self.validation))'
                - fieldPath: .test
                  message: must be a share below 1 or a whole number of images
                  rule: '!has(self.test) || self.test < 1.0 || self.test == double(int(self.test))'
                description: The data set, and how it is split.
              model:
                properties:
                  name:
                    maxLength: 128
                    minLength: 1
                    type: string
                    description: 'The architecture. Choose convnet, which is small enough for a CPU;
                      alexnet; vgg11; vgg16; resnet20; resnet56; cnn13; a wide residual network such
                      as wrn-40-2; a Shake-Shake network such as shake-26-2x96d; torchvision/NAME or
                      timm/NAME. A tag, as in timm/resnet18.a1_in1k, selects pretrained weights from
                      the hub. Some tasks have their own networks: see `task`.'
                  factory:
                    maxLength: 256
                    pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*$
                    type: string
                    description: Your own function, as MODULE:FUNCTION, that returns a torch.nn.Module.
                  candidates:
                    items:
                      maxLength: 128
                      type: string
                    maxItems: 16
                    minItems: 1
                    type: array
                    description: Pretrained networks, as timm/NAME.TAG, among which a study with a budget
                      chooses. It also chooses the input size, unless dataset.imageSize is set. Without
                      internet, put their weights in the hub's cache, and name that in HF_HOME.
                  args:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: 'Fixed keyword arguments for the factory, for timm''s create_model or
                      for torchvision''s get_model. Spell them as that library does, because some torchvision
                      networks ignore unknown ones. Pretrained GoogLeNet and Inception need transform_input:
                      true, which a BossStudy adds and an AugSearch does not.'
                  weights:
                    properties:
                      uri:
                        description: The s3:// URI or the path of a .safetensors file, or of a checkpoint
                          from torch.save.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      digest:
                        description: 'The file''s expected digest: sha256: followed by what sha256sum
                          prints. If you leave it out, `boss validate` tells you its value.'
                        maxLength: 71
                        pattern: ^sha256:[0-9a-f]{64}$
                        type: string
                    required:
                    - uri
                    - digest
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .uri
                      message: must be s3://BUCKET/KEY or a path
                      rule: '!(has(self.uri) && self.uri.matches(''://'')) || has(self.uri) && self.uri.matches(''^s3://[^/]'')'
                    description: A file of pretrained weights, to use instead of a download from a hub.
                  patch:
                    properties:
                      size:
                        default: 128
                        description: The side, in pixels, of the square patches that the network takes.
                        maximum: 2048
                        minimum: 32
                        type: integer
                      margin:
                        default: 0
                        description: The number of pixels by which the output maps of a factory's network
                          are smaller than its input, on each side.
                        maximum: 1024
                        minimum: 0
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .margin
                      message: must leave maps of at least 16 pixels
                      rule: self.size - 2 * self.margin >= 16
                    description: The square patches on which the network is trained and applied. Defaults
                      to 128 pixels. Only InstanceSegmentation with hovernet-small or a factory takes
                      this field.
                type: object
                x-kubernetes-validations:
                - fieldPath: .name
                  message: give either name, factory or candidates
                  rule: '[has(self.name), has(self.factory), has(self.candidates)].exists_one(holds,
                    holds)'
                - fieldPath: .candidates
                  message: each must be timm/NAME.TAG, such as timm/resnet18.a1_in1k
                  rule: '!has(self.candidates) || self.candidates.all(c, c.matches(''^timm/[A-Za-z0-9_]+[.][-A-Za-z0-9_]+$''))'
                - fieldPath: .candidates
                  message: 'args, weights and patch belong to one network: give its name'
                  rule: '!(has(self.candidates) && (has(self.args) || has(self.weights) || has(self.patch)))'
                - fieldPath: .args
                  message: only a factory, or a network from timm or torchvision, takes args
                  rule: '!has(self.args) || !has(self.name) || has(self.name) && self.name.matches(''/'')'
                description: The network to train.
              metric:
                properties:
                  name:
                    description: 'The name of the metric. The built-in tasks offer accuracy (Maximize),
                      balancedAccuracy (Maximize), f1 (Maximize), auc (Maximize), loss (Minimize), meanAveragePrecision
                      (Maximize), mae (Minimize), rmse (Minimize), r2 (Maximize), pq (Maximize), mpq
                      (Maximize). Defaults to the task''s own: accuracy for Classification, meanAveragePrecision
                      for MultiLabel, mae for Regression, accuracy for SemiSupervised, pq for InstanceSegmentation.
                      If the largest class has at least four times the images of the smallest, a BossStudy
                      takes balancedAccuracy in place of accuracy. Your own task, trainer or script may
                      report any metric, and its default name is accuracy.'
                    maxLength: 63
                    minLength: 1
                    type: string
                  goal:
                    enum:
                    - Maximize
                    - Minimize
                    type: string
                    description: Whether higher or lower scores are better. Set it only for your own
                      task, trainer or script.
                type: object
                x-kubernetes-validations:
                - fieldPath: .name
                  message: must be accuracy, balancedAccuracy, f1, auc, loss, meanAveragePrecision, mae,
                    rmse, r2, pq or mpq; or a metric of your own, with a goal
                  rule: has(self.name) && self.name in ['accuracy', 'balancedAccuracy', 'f1', 'auc',
                    'loss', 'meanAveragePrecision', 'mae', 'rmse', 'r2', 'pq', 'mpq'] || has(self.goal)
                    || !has(self.name)
                default: {}
                description: The metric by which epochs and trials are ranked.
              training:
                description: How each trial trains the network that evaluates its policy.
                properties:
                  epochs:
                    default: 120
                    description: The number of epochs in each trial.
                    maximum: 10000
                    minimum: 1
                    type: integer
                  optimizer:
                    properties:
                      name:
                        default: sgd
                        description: The PyTorch optimiser to use.
                        enum:
                        - sgd
                        - adam
                        - adamw
                        type: string
                      nesterov:
                        default: true
                        description: Whether sgd uses Nesterov momentum.
                        type: boolean
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .nesterov
                      message: 'only sgd has Nesterov momentum: set it to false'
                      rule: has(self.name) && self.name in ['sgd'] || !(has(self.nesterov) && self.nesterov)
                    default:
                      name: sgd
                      nesterov: true
                    description: The optimiser. Set its learning rate, momentum and weight decay in `parameters`.
                  schedule:
                    properties:
                      name:
                        default: cosine
                        description: The shape of the schedule. cosine anneals from the trial's learning
                          rate to 0. step lowers the rate at each milestone.
                        enum:
                        - cosine
                        - step
                        type: string
                      interval:
                        default: Step
                        description: Whether the learning rate is updated once an epoch or at every step.
                        enum:
                        - Epoch
                        - Step
                        type: string
                      milestones:
                        items:
                          maximum: 10000
                          minimum: 1
                          type: integer
                        maxItems: 32
                        type: array
                        description: The epochs after which the step schedule lowers the rate. Defaults
                          to half and three quarters of the epochs. An empty list gives a constant rate.
                          With a budget, milestones need training.epochs, and are scaled to each trial's
                          length.
                      factor:
                        exclusiveMaximum: true
                        exclusiveMinimum: true
                        type: number
                        description: The factor by which the step schedule multiplies the rate at each
                          milestone. Defaults to 0.1.
                        minimum: 0
                        maximum: 1
                      rampUp:
                        maximum: 1
                        minimum: 0
                        type: number
                        description: The length of the learning-rate warm-up, as a fraction of the trial.
                          During it, the rate rises from 0 to that of the schedule.
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .name
                      message: only step has milestones and a factor
                      rule: has(self.name) && self.name in ['step'] || !(has(self.milestones) || has(self.factor))
                    default:
                      name: cosine
                      interval: Step
                    description: The learning-rate schedule of each trial.
                  maxGradientNorm:
                    minimum: 0
                    type: number
                    default: 5
                    description: Gradients are clipped to this norm, after weight decay has been added.
                      0 turns clipping off.
                  microBatchSize:
                    maximum: 65536
                    minimum: 2
                    type: integer
                    description: The largest number of images on a GPU at once. A larger batch is split
                      into parts, whose gradients are accumulated. Batch norm sees one part at a time.
                  precision:
                    enum:
                    - Float32
                    - BFloat16
                    type: string
                    description: The precision of the network's computations during training. Defaults
                      to BFloat16 on a GPU or a CPU that has instructions for it. Weights, losses and
                      scores are always Float32.
                  compilation:
                    enum:
                    - Eager
                    - CudaGraph
                    type: string
                    description: How training steps run. Defaults to Eager. CudaGraph captures a step
                      once and replays it. A trial that cannot be captured says why in its log.
                  balanceClasses:
                    type: boolean
                    description: Whether every class is sampled equally often. An epoch keeps its length.
                      Defaults to true for a classifier's balancedAccuracy and f1, unless the data comes
                      from a factory.
                  labeledShare:
                    exclusiveMinimum: true
                    maximum: 0.9
                    type: number
                    description: The smallest fraction of labelled images in a batch. Defaults to 0.16.
                      Only SemiSupervised takes this field.
                    minimum: 0
                  loss:
                    properties:
                      factory:
                        description: 'Your own function, as MODULE:FUNCTION, that returns the loss: a
                          callable that takes the outputs and the labels.'
                        maxLength: 256
                        pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*:[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*$
                        type: string
                      args:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: Keyword arguments for the factory.
                    required:
                    - factory
                    type: object
                    description: Your own loss, to use instead of cross-entropy.
                  selectEpoch:
                    default: Last
                    description: Whether a trial's score is that of its best epoch or of its last.
                    enum:
                    - Best
                    - Last
                    type: string
                  augmentation:
                    properties:
                      cropPadding:
                        default: 0
                        description: The number of black pixels that are added on each side before a
                          random crop.
                        maximum: 256
                        minimum: 0
                        type: integer
                      flip:
                        default: false
                        description: 'Whether half of the images are flipped horizontally. Some tasks
                          do more: see `task`.'
                        type: boolean
                      cutout:
                        default: 0
                        description: The side, in pixels, of a random square that is blanked in each
                          image.
                        maximum: 4096
                        minimum: 0
                        type: integer
                      policy:
                        properties:
                          augSearch:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The name of an AugSearch in the same namespace. The study waits
                              for its policy.
                          uri:
                            maxLength: 1024
                            minLength: 1
                            type: string
                            description: The s3:// URI of a policy.json or, with `boss run`, its path.
                              The file is read only once.
                          name:
                            enum:
                            - autoaugment
                            - trivialaugment
                            type: string
                            description: The name of a published policy, as torchvision defines it.
                          subPolicies:
                            items:
                              items:
                                properties:
                                  op:
                                    description: The image operation to apply.
                                    enum:
                                    - ShearX
                                    - ShearY
                                    - TranslateX
                                    - TranslateY
                                    - Rotate
                                    - Solarize
                                    - Posterize
                                    - Contrast
                                    - Color
                                    - Brightness
                                    - Sharpness
                                    - AutoContrast
                                    - Invert
                                    - Equalize
                                    type: string
                                  probability:
                                    description: The probability that the operation is applied.
                                    maximum: 1
                                    minimum: 0
                                    type: number
                                  magnitude:
                                    description: The strength of the operation. AutoContrast, Invert
                                      and Equalize ignore it.
                                    maximum: 10
                                    minimum: 0
                                    type: number
                                required:
                                - op
                                - probability
                                - magnitude
                                type: object
                              maxItems: 2
                              minItems: 1
                              type: array
                            maxItems: 160
                            minItems: 1
                            type: array
                            description: The policy written inline, in the form that an AugSearch shows
                              in its status.
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .name
                          message: give exactly one of augSearch, uri, name and subPolicies
                          rule: '[has(self.augSearch), has(self.uri), has(self.name), has(self.subPolicies)].exists_one(holds,
                            holds)'
                        - fieldPath: .uri
                          message: must be s3://BUCKET/KEY or a path
                          rule: '!(has(self.uri) && self.uri.matches(''://'')) || has(self.uri) && self.uri.matches(''^s3://[^/]+/.'')'
                        description: An augmentation policy of colour and geometry operations. It is
                          applied before crop, flip and Cutout.
                    type: object
                    default:
                      cropPadding: 0
                      flip: false
                      cutout: 0
                    description: The data augmentation of the training images.
                  fineTuning:
                    type: boolean
                    description: Whether to use the defaults that suit pretrained weights. Defaults to
                      true if the model has such weights. Only a BossStudy takes this field.
                type: object
                x-kubernetes-validations:
                - fieldPath: .schedule.milestones
                  message: must be below training.epochs
                  rule: '!has(self.schedule) || !has(self.schedule.milestones) || self.schedule.milestones.all(m,
                    m < (has(self.epochs) ? self.epochs : 164))'
                - fieldPath: .augmentation.policy
                  message: an AugSearch finds its own policy
                  rule: '!(has(self.augmentation) && has(self.augmentation.policy))'
                - fieldPath: .fineTuning
                  message: 'only a BossStudy has these defaults: give an optimizer and its parameters'
                  rule: '!has(self.fineTuning)'
                default:
                  epochs: 120
                  optimizer:
                    name: sgd
                    nesterov: true
                  schedule:
                    interval: Step
                    name: cosine
                  maxGradientNorm: 5.0
                  selectEpoch: Last
                  augmentation:
                    cropPadding: 0
                    cutout: 0
                    flip: false
              parameters:
                additionalProperties:
                  description: A range (`min` and `max`), a list of `values` or `choices`, a `switch`,
                    or one `value`.
                  properties:
                    min:
                      type: number
                      description: The lower bound of a range, inclusive.
                    max:
                      type: number
                      description: The upper bound of a range, inclusive.
                    scale:
                      enum:
                      - Linear
                      - Log
                      - ReverseLog
                      type: string
                      description: The scale on which a range is sampled. Defaults to Linear. ReverseLog
                        is log-uniform in 1 - x, which suits momentum.
                    values:
                      items:
                        type: number
                      maxItems: 64
                      minItems: 1
                      type: array
                      description: The numbers to choose from. If all are whole numbers, trials get integers,
                        unless type is Float.
                    choices:
                      items:
                        maxLength: 256
                        pattern: ^[^\x00]*$
                        type: string
                      maxItems: 64
                      minItems: 1
                      type: array
                      description: The strings to choose from.
                    switch:
                      maxLength: 256
                      minLength: 1
                      pattern: ^[^\x00]*$
                      type: string
                      description: A script's flag that is either passed or left out, such as --amp.
                        The parameter's value is true or false.
                    value:
                      type: number
                      description: A fixed value, which every trial gets.
                    type:
                      enum:
                      - Integer
                      - Float
                      type: string
                      description: The numeric type. Integer restricts a parameter of your own to whole
                        numbers. With Float, trials get a whole number as 1.0 instead of 1.
                    step:
                      exclusiveMinimum: true
                      type: number
                      description: The step of a Linear range. Only min, min + step and so on are sampled.
                        If min and step are whole numbers, trials get integers.
                      minimum: 0
                    when:
                      maxProperties: 8
                      minProperties: 1
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: 'Makes the parameter conditional. A trial has it only if each parameter
                        named here has one of the listed values, as in {optimizer: [sgd]} or, for a switch,
                        {amp: [true]}.'
                    shapesNetwork:
                      type: boolean
                      description: Set this to true if the parameter changes the network's architecture.
                        A trial that starts from a student then keeps the student's value, so that the
                        weights fit.
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .value
                    message: give exactly one of a range (min and max), values, choices, switch or value
                    rule: '[has(self.min) || has(self.max), has(self.values), has(self.choices), has(self.switch),
                      has(self.value)].exists_one(holds, holds)'
                  - fieldPath: .max
                    message: a range needs both min and max, with min below max
                    rule: has(self.min) == has(self.max) && (!has(self.min) || self.min < self.max)
                  - fieldPath: .scale
                    message: only a range has a scale
                    rule: has(self.min) || !has(self.scale)
                  - fieldPath: .min
                    message: a Log range must lie above 0
                    rule: '!has(self.scale) || self.scale != ''Log'' || !has(self.min) || self.min >
                      0.0'
                  - fieldPath: .max
                    message: a ReverseLog range must lie below 1
                    rule: '!has(self.scale) || self.scale != ''ReverseLog'' || !has(self.max) || self.max
                      < 1.0'
                  - fieldPath: .type
                    message: an Integer takes whole numbers of up to 15 digits, on a Linear or Log scale
                    rule: '!has(self.type) || self.type != ''Integer'' || (!has(self.scale) || self.scale
                      != ''ReverseLog'') && (!has(self.min) || [self.min].all(x, x > -1e15 && x < 1e15
                      && x == double(int(x)))) && (!has(self.max) || [self.max].all(x, x > -1e15 && x
                      < 1e15 && x == double(int(x)))) && (!has(self.value) || [self.value].all(x, x >
                      -1e15 && x < 1e15 && x == double(int(x)))) && (!has(self.values) || self.values.all(x,
                      x > -1e15 && x < 1e15 && x == double(int(x))))'
                  - fieldPath: .step
                    message: an Integer takes a whole step
                    rule: '!has(self.type) || self.type != ''Integer'' || !has(self.step) || self.step
                      < 1e15 && self.step == double(int(self.step))'
                  - fieldPath: .type
                    message: 'only numbers have a type: choices are strings, and a switch is true or
                      false'
                    rule: '!(has(self.type) && (has(self.choices) || has(self.switch)))'
                  - fieldPath: .step
                    message: only a Linear range has a step, which must fit into it 1 to 1e9 times
                    rule: '!has(self.step) || has(self.min) && has(self.max) && (!has(self.scale) ||
                      self.scale == ''Linear'') && [(self.max - self.min) / self.step].all(n, n > 0.999999
                      && n <= 1e9)'
                default: {}
                description: The fixed hyperparameters of all trials, each with a single `value`. The
                  defaults are learningRate 0.1, momentum 0.9, weightDecay 5e-4 and batchSize 128. Adam
                  and AdamW take no momentum, and their learningRate defaults to 1e-3.
                maxProperties: 32
                type: object
              trials:
                properties:
                  parallel:
                    default: 8
                    description: The number of trials that run at once. Match it to the GPUs that the
                      study can get.
                    maximum: 256
                    minimum: 1
                    type: integer
                  nodes:
                    maximum: 64
                    minimum: 1
                    type: integer
                    description: The number of pods that train each trial together, each with the study's
                      resources. Defaults to 1. It cannot change once a trial has a score.
                  timeoutSeconds:
                    maximum: 1000000000
                    minimum: 1
                    type: integer
                    description: A trial is pruned once it has run for this many seconds. Time in a queue
                      does not count.
                  maxFailed:
                    maximum: 10000
                    minimum: 0
                    type: integer
                    description: The study fails once more than this many trials have failed. If left
                      out, the study is blocked instead, after three failures or a tenth of the planned
                      trials, whichever is more.
                  targetScore:
                    type: number
                    description: The search stops once a trial reaches this score. In an AugSearch, this
                      applies to each run separately.
                  patience:
                    maximum: 10000
                    minimum: 1
                    type: integer
                    description: The search stops once this many trials in a row have not beaten the
                      best. Warm-up trials count only if distillation is off. In an AugSearch, this applies
                      to each run, after its initial trials.
                  perRun:
                    default: 100
                    description: The number of policies that each run tries. Raising it extends a finished
                      search.
                    maximum: 300
                    minimum: 1
                    type: integer
                  initial:
                    maximum: 300
                    minimum: 1
                    type: integer
                    description: The number of policies that each run samples before the sampler starts
                      to use scores. Defaults to 10.
                type: object
                x-kubernetes-validations:
                - fieldPath: .initial
                  message: must not exceed perRun
                  rule: '!has(self.initial) || self.initial <= self.perRun'
                default:
                  parallel: 8
                  perRun: 100
                description: How many trials run, and when a run ends early.
              seed:
                default: 0
                description: The seed from which every trial's seed is derived.
                exclusiveMaximum: true
                minimum: 0
                type: integer
                maximum: 2147483648
              trainer:
                properties:
                  image:
                    maxLength: 512
                    minLength: 1
                    type: string
                    description: The image of trial pods. Defaults to the chart's trainer image. It cannot
                      change once a trial has a score.
                  command:
                    items:
                      maxLength: 4096
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                    description: A command to run instead of the built-in trainer. It must follow the
                      trial contract.
                type: object
                default: {}
                description: The image and the command that run trials.
              resources:
                properties:
                  limits:
                    additionalProperties:
                      maxLength: 64
                      pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                      x-kubernetes-int-or-string: true
                    maxProperties: 16
                    type: object
                    description: 'The container''s resource limits, such as nvidia.com/gpu: 1.'
                  requests:
                    additionalProperties:
                      maxLength: 64
                      pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                      x-kubernetes-int-or-string: true
                    maxProperties: 16
                    type: object
                    description: 'The container''s resource requests, such as cpu: 2.'
                type: object
                description: The resources of the trainer container. They replace the chart's default
                  as a whole, so {} requests no GPU.
              podTemplate:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                description: A pod template that is merged over that of every Job. The container is named
                  trainer.
              jobMetadata:
                properties:
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    default: {}
                    description: Labels for every Job, such as kueue.x-k8s.io/queue-name.
                    maxProperties: 32
                    type: object
                  annotations:
                    additionalProperties:
                      maxLength: 4096
                      type: string
                    default: {}
                    description: Annotations for every Job.
                    maxProperties: 32
                    type: object
                type: object
                description: Labels and annotations for every Job. The study's own labels and annotations
                  are never copied.
              workers:
                properties:
                  enabled:
                    default: true
                    description: Whether trials run in workers. Set it to false to give each attempt
                      its own Job, even in a study with a budget.
                    type: boolean
                  trialsPerGpu:
                    default: 1
                    description: The number of trials that one worker runs at once. trials.parallel still
                      limits the total.
                    maximum: 32
                    minimum: 1
                    type: integer
                type: object
                x-kubernetes-validations:
                - fieldPath: .trialsPerGpu
                  message: only workers share a GPU
                  rule: self.enabled || self.trialsPerGpu == 1
                description: Runs trials in workers, which are Jobs that keep their GPUs from one trial
                  to the next. A study with a budget uses workers by default, unless its trials have
                  several nodes.
              suspend:
                default: false
                description: Set this to true to stop the running trials and start no others. They keep
                  their progress, and resume when it is false again.
                type: boolean
              activeDeadlineSeconds:
                maximum: 1000000000
                minimum: 1
                type: integer
                description: The search stops, and keeps its best result so far, once trials have been
                  running for this many seconds. Time with no running trial does not count, and time
                  with several counts once.
              studyId:
                maxLength: 80
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
                description: The study's ID in the database and the store. A new resource resumes a deleted
                  one if it has the same ID and settings. If left out, the operator derives an ID from
                  the name and the UID, and records it in the annotation boss-operator.dev/study-id.
              deletionPolicy:
                default: Retain
                description: What happens to the study's trials and files, including its results, when
                  the resource is deleted. Retain keeps them, and Delete removes them.
                enum:
                - Retain
                - Delete
                type: string
              runs:
                default: 8
                description: The number of independent searches. Their best policies are pooled into
                  the final policy.
                maximum: 32
                minimum: 1
                type: integer
              subPolicies:
                default: 3
                description: The number of sub-policies in each run's policy. A sub-policy is a pair
                  of operations.
                maximum: 5
                minimum: 1
                type: integer
              operations:
                default: []
                description: The image operations that a policy may use. An empty list allows all 14.
                items:
                  enum:
                  - ShearX
                  - ShearY
                  - TranslateX
                  - TranslateY
                  - Rotate
                  - Solarize
                  - Posterize
                  - Contrast
                  - Color
                  - Brightness
                  - Sharpness
                  - AutoContrast
                  - Invert
                  - Equalize
                  type: string
                maxItems: 14
                type: array
              sampler:
                properties:
                  name:
                    default: gp-mcmc
                    description: The search algorithm. gp-mcmc is the BO-Aug paper's Gaussian process,
                      tpe is Optuna's tree-structured Parzen estimator, and random is random search.
                    enum:
                    - gp-mcmc
                    - tpe
                    - random
                    type: string
                type: object
                default:
                  name: gp-mcmc
                description: The algorithm that suggests each trial's policy.
              confirmation:
                properties:
                  leaders:
                    default: 3
                    description: The number of best policies from each run that are trained again.
                    maximum: 10
                    minimum: 2
                    type: integer
                  seeds:
                    default: 3
                    description: The number of new seeds with which each of these policies is trained.
                    maximum: 10
                    minimum: 1
                    type: integer
                type: object
                description: If set, each run trains its best policies again with new seeds, and chooses
                  the one with the best mean score.
              comparison:
                properties:
                  seeds:
                    default: 3
                    description: 'The number of networks that are trained for each option: the final
                      policy, no policy and TrivialAugment.'
                    maximum: 10
                    minimum: 1
                    type: integer
                type: object
                description: If set, the search ends by training with the final policy, with no policy
                  and with TrivialAugment, and scores each on the test split. Without a test split it
                  reports validation scores, which favour the searched policy. A network that diverges
                  is left out of its mean. The comparison runs again if an edit changes the policy.
            required:
            - dataset
            - model
            type: object
            x-kubernetes-validations:
            - fieldPath: .task
              message: a policy would move an image and not its targets
              rule: '!(has(self.task) && self.task in [''InstanceSegmentation''])'
            - fieldPath: .workers
              message: 'a worker is one pod: leave it out, or set trials.nodes to 1'
              rule: '!has(self.workers) || !self.workers.enabled || !has(self.trials.nodes) || self.trials.nodes
                == 1'
            - fieldPath: .model.name
              message: must be convnet, alexnet, vgg11, vgg16, resnet20, resnet56, cnn13, wrn-D-K (D
                is 10, 16, 22 ... 100; K up to 16), shake-26-2xWd (W up to 199), hovernet, hovernet-fast,
                hovernet-small, torchvision/NAME or timm/NAME
              rule: has(self.trainer.command) || !(has(self.model) && has(self.model.name)) || self.model.name.matches('^(convnet|alexnet|vgg11|vgg16|resnet20|resnet56|cnn13|wrn-(10|16|22|28|34|40|46|52|58|64|70|76|82|88|94|100)-([1-9]|1[0-6])|shake-26-2x([1-9][0-9]?|1[0-9][0-9])d|hovernet|hovernet-fast|hovernet-small|(torchvision|timm)/[A-Za-z0-9_]+([.][-A-Za-z0-9_]+)?)$')
            - fieldPath: .metric.goal
              message: a task of your own needs a goal, and a built-in one takes none
              rule: has(self.trainer) && has(self.trainer.command) || [has(self.metric) && has(self.metric.goal),
                !(has(self.task) && self.task.matches(':'))].exists_one(holds, holds)
            - fieldPath: .training.loss
              message: 'only Classification takes a loss: other tasks bring their own'
              rule: has(self.task) && self.task in ['Classification'] || !(has(self.training) && has(self.training.loss))
            - fieldPath: .training.augmentation
              message: a data set from a factory augments its own items
              rule: '!(has(self.dataset) && has(self.dataset.factory)) || !(has(self.training) && has(self.training.augmentation)
                && has(self.training.augmentation.cropPadding) && self.training.augmentation.cropPadding
                > 0 || has(self.training) && has(self.training.augmentation) && has(self.training.augmentation.cutout)
                && self.training.augmentation.cutout > 0 || has(self.training) && has(self.training.augmentation)
                && has(self.training.augmentation.policy) || has(self.training) && has(self.training.augmentation)
                && has(self.training.augmentation.flip) && self.training.augmentation.flip)'
            - fieldPath: .metric.name
              message: Classification needs accuracy, balancedAccuracy, f1, auc or loss
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['Classification']) || has(self.metric) && has(self.metric.name) && self.metric.name
                in ['accuracy', 'balancedAccuracy', 'f1', 'auc', 'loss'] || !(has(self.metric) && has(self.metric.name))
            - fieldPath: .metric.name
              message: MultiLabel needs meanAveragePrecision, auc, f1 or loss
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['MultiLabel']) || has(self.metric) && has(self.metric.name) && self.metric.name in ['meanAveragePrecision',
                'auc', 'f1', 'loss'] || !(has(self.metric) && has(self.metric.name))
            - fieldPath: .dataset.index
              message: MultiLabel reads its labels from an index
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['MultiLabel']) || has(self.dataset) && has(self.dataset.index)
            - fieldPath: .dataset.labelNoise
              message: MultiLabel has no single class for an image
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['MultiLabel']) || !(has(self.dataset) && has(self.dataset.labelNoise))
            - fieldPath: .training.balanceClasses
              message: MultiLabel has no single class for an image
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['MultiLabel']) || !(has(self.training) && has(self.training.balanceClasses))
            - fieldPath: .parameters
              message: MultiLabel takes no labelSmoothing
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['MultiLabel']) || !(has(self.parameters) && ['labelSmoothing'].exists(key, key in self.parameters))
            - fieldPath: .metric.name
              message: Regression needs mae, rmse or r2
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['Regression']) || has(self.metric) && has(self.metric.name) && self.metric.name in ['mae',
                'rmse', 'r2'] || !(has(self.metric) && has(self.metric.name))
            - fieldPath: .dataset.index
              message: Regression reads its labels from an index
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['Regression']) || has(self.dataset) && has(self.dataset.index)
            - fieldPath: .dataset.labelNoise
              message: Regression has no single class for an image
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['Regression']) || !(has(self.dataset) && has(self.dataset.labelNoise))
            - fieldPath: .training.balanceClasses
              message: Regression has no single class for an image
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['Regression']) || !(has(self.training) && has(self.training.balanceClasses))
            - fieldPath: .parameters
              message: Regression takes no labelSmoothing
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['Regression']) || !(has(self.parameters) && ['labelSmoothing'].exists(key, key in self.parameters))
            - fieldPath: .metric.name
              message: SemiSupervised needs accuracy, balancedAccuracy, f1, auc or loss
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['SemiSupervised']) || has(self.metric) && has(self.metric.name) && self.metric.name
                in ['accuracy', 'balancedAccuracy', 'f1', 'auc', 'loss'] || !(has(self.metric) && has(self.metric.name))
            - fieldPath: .task
              message: SemiSupervised needs dataset.labeledSamples or dataset.unlabeledUri, and no other
                task takes them
              rule: '[!(has(self.task) && self.task in [''SemiSupervised'']), has(self.dataset) && has(self.dataset.labeledSamples)
                || has(self.dataset) && has(self.dataset.unlabeledUri)].exists_one(holds, holds)'
            - fieldPath: .training.labeledShare
              message: only SemiSupervised has unlabelled images
              rule: has(self.task) && self.task in ['SemiSupervised'] || !(has(self.training) && has(self.training.labeledShare))
            - fieldPath: .model.name
              message: InstanceSegmentation needs hovernet, hovernet-fast, hovernet-small or a factory
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['InstanceSegmentation']) || has(self.model) && has(self.model.name) && self.model.name
                in ['hovernet', 'hovernet-fast', 'hovernet-small'] || !(has(self.model) && has(self.model.name))
            - fieldPath: .model.name
              message: 'this network is for task: InstanceSegmentation'
              rule: has(self.trainer) && has(self.trainer.command) || has(self.task) && self.task in
                ['InstanceSegmentation'] || !(has(self.model) && has(self.model.name) && self.model.name
                in ['hovernet', 'hovernet-fast', 'hovernet-small'])
            - fieldPath: .metric.name
              message: InstanceSegmentation needs pq or mpq
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['InstanceSegmentation']) || has(self.metric) && has(self.metric.name) && self.metric.name
                in ['pq', 'mpq'] || !(has(self.metric) && has(self.metric.name))
            - fieldPath: .dataset.types
              message: 'this field is for task: InstanceSegmentation'
              rule: has(self.trainer) && has(self.trainer.command) || has(self.task) && self.task in
                ['InstanceSegmentation'] || !(has(self.dataset) && has(self.dataset.types))
            - fieldPath: .model.patch
              message: 'this field is for task: InstanceSegmentation'
              rule: has(self.trainer) && has(self.trainer.command) || has(self.task) && self.task in
                ['InstanceSegmentation'] || !(has(self.model) && has(self.model.patch))
            - fieldPath: .metric.name
              message: InstanceSegmentation needs dataset.types for mpq
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['InstanceSegmentation']) || !(has(self.metric) && has(self.metric.name) && self.metric.name
                in ['mpq']) || has(self.dataset) && has(self.dataset.types)
            - fieldPath: .model.patch
              message: InstanceSegmentation has a fixed patch with hovernet and hovernet-fast, and no
                margin with hovernet-small
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['InstanceSegmentation']) || !(has(self.model) && has(self.model.patch) && has(self.model)
                && has(self.model.name)) || has(self.model) && has(self.model.name) && self.model.name
                in ['hovernet-small'] && !(has(self.model) && has(self.model.patch) && has(self.model.patch.margin)
                && self.model.patch.margin > 0)
            - fieldPath: .training.augmentation
              message: InstanceSegmentation cuts patches at random, and takes only flip
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['InstanceSegmentation']) || !(has(self.training) && has(self.training.augmentation)
                && has(self.training.augmentation.cropPadding) && self.training.augmentation.cropPadding
                > 0 || has(self.training) && has(self.training.augmentation) && has(self.training.augmentation.cutout)
                && self.training.augmentation.cutout > 0 || has(self.training) && has(self.training.augmentation)
                && has(self.training.augmentation.policy))
            - fieldPath: .dataset.name
              message: InstanceSegmentation reads images and masks from dataset.uri
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['InstanceSegmentation']) || !(has(self.dataset) && has(self.dataset.name))
            - fieldPath: .dataset.index
              message: InstanceSegmentation reads images and masks from dataset.uri
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['InstanceSegmentation']) || !(has(self.dataset) && has(self.dataset.index))
            - fieldPath: .dataset.factory
              message: InstanceSegmentation reads images and masks from dataset.uri
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['InstanceSegmentation']) || !(has(self.dataset) && has(self.dataset.factory))
            - fieldPath: .dataset.imageSize
              message: InstanceSegmentation resizes nothing
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['InstanceSegmentation']) || !(has(self.dataset) && has(self.dataset.imageSize))
            - fieldPath: .dataset.labelNoise
              message: InstanceSegmentation has no class for an image
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['InstanceSegmentation']) || !(has(self.dataset) && has(self.dataset.labelNoise))
            - fieldPath: .training.balanceClasses
              message: InstanceSegmentation has no class for an image
              rule: has(self.trainer) && has(self.trainer.command) || !(has(self.task) && self.task in
                ['InstanceSegmentation']) || !(has(self.training) && has(self.training.balanceClasses))
            - fieldPath: .model.candidates
              message: only a BossStudy chooses its model
              rule: '!(has(self.model) && has(self.model.candidates))'
            - fieldPath: .parameters
              message: without code of your own, the trainer reads only learningRate, momentum, weightDecay,
                batchSize, alpha, optimizer
              rule: has(self.model) && has(self.model.factory) || has(self.dataset) && has(self.dataset.factory)
                || has(self.training) && has(self.training.loss) || has(self.task) && self.task.matches(':')
                || has(self.trainer) && has(self.trainer.command) || has(self.parameters) && self.parameters.all(key,
                key in ['learningRate', 'momentum', 'weightDecay', 'batchSize', 'alpha', 'optimizer'])
            - fieldPath: .parameters.optimizer
              message: needs choices among sgd, adam and adamw, and replaces training.optimizer.name
              rule: '!(''optimizer'' in self.parameters) || has(self.trainer.command) || (has(self.parameters[''optimizer''].choices)
                ? self.parameters[''optimizer''].choices.all(c, c in [''sgd'', ''adam'', ''adamw''])
                && !has(self.parameters[''optimizer''].when) && (!has(self.training.optimizer) || self.training.optimizer.name
                == ''sgd'') : has(self.model) && has(self.model.factory) || has(self.dataset) && has(self.dataset.factory)
                || has(self.training) && has(self.training.loss) || has(self.task) && self.task.matches('':'')
                || has(self.trainer) && has(self.trainer.command))'
            - fieldPath: .parameters.momentum
              message: only sgd has momentum
              rule: '!(''momentum'' in self.parameters) || (!has(self.training.optimizer) || self.training.optimizer.name
                == ''sgd'') && (has(self.trainer.command) || !(''optimizer'' in self.parameters) || !has(self.parameters[''optimizer''].choices)
                || ''sgd'' in self.parameters[''optimizer''].choices)'
            - fieldPath: .parameters
              message: the trainer always needs learningRate, batchSize and alpha, so they cannot have
                a `when` condition
              rule: has(self.trainer.command) || self.parameters.all(name, !(name in ['learningRate',
                'batchSize', 'alpha']) || !has(self.parameters[name].when))
            - fieldPath: .parameters.learningRate
              message: must be above 0
              rule: '!(''learningRate'' in self.parameters) || (!has(self.parameters[''learningRate''].choices)
                && !has(self.parameters[''learningRate''].switch) && (!has(self.parameters[''learningRate''].min)
                || [self.parameters[''learningRate''].min].all(x, x > 0.0)) && (!has(self.parameters[''learningRate''].max)
                || [self.parameters[''learningRate''].max].all(x, x > 0.0)) && (!has(self.parameters[''learningRate''].value)
                || [self.parameters[''learningRate''].value].all(x, x > 0.0)) && (!has(self.parameters[''learningRate''].values)
                || self.parameters[''learningRate''].values.all(x, x > 0.0)))'
            - fieldPath: .parameters.momentum
              message: must be at least 0 and below 1
              rule: '!(''momentum'' in self.parameters) || (!has(self.parameters[''momentum''].choices)
                && !has(self.parameters[''momentum''].switch) && (!has(self.parameters[''momentum''].min)
                || [self.parameters[''momentum''].min].all(x, x >= 0.0 && x < 1.0)) && (!has(self.parameters[''momentum''].max)
                || [self.parameters[''momentum''].max].all(x, x >= 0.0 && x < 1.0)) && (!has(self.parameters[''momentum''].value)
                || [self.parameters[''momentum''].value].all(x, x >= 0.0 && x < 1.0)) && (!has(self.parameters[''momentum''].values)
                || self.parameters[''momentum''].values.all(x, x >= 0.0 && x < 1.0)))'
            - fieldPath: .parameters.weightDecay
              message: must be at least 0
              rule: '!(''weightDecay'' in self.parameters) || (!has(self.parameters[''weightDecay''].choices)
                && !has(self.parameters[''weightDecay''].switch) && (!has(self.parameters[''weightDecay''].min)
                || [self.parameters[''weightDecay''].min].all(x, x >= 0.0)) && (!has(self.parameters[''weightDecay''].max)
                || [self.parameters[''weightDecay''].max].all(x, x >= 0.0)) && (!has(self.parameters[''weightDecay''].value)
                || [self.parameters[''weightDecay''].value].all(x, x >= 0.0)) && (!has(self.parameters[''weightDecay''].values)
                || self.parameters[''weightDecay''].values.all(x, x >= 0.0)))'
            - fieldPath: .parameters.batchSize
              message: must be a whole number from 2 to 65536
              rule: '!(''batchSize'' in self.parameters) || (!has(self.parameters[''batchSize''].choices)
                && !has(self.parameters[''batchSize''].switch) && (!has(self.parameters[''batchSize''].type)
                || self.parameters[''batchSize''].type != ''Float'') && (!has(self.parameters[''batchSize''].min)
                || [self.parameters[''batchSize''].min].all(x, x >= 2.0 && x <= 65536.0 && x == double(int(x))))
                && (!has(self.parameters[''batchSize''].max) || [self.parameters[''batchSize''].max].all(x,
                x >= 2.0 && x <= 65536.0 && x == double(int(x)))) && (!has(self.parameters[''batchSize''].value)
                || [self.parameters[''batchSize''].value].all(x, x >= 2.0 && x <= 65536.0 && x == double(int(x))))
                && (!has(self.parameters[''batchSize''].values) || self.parameters[''batchSize''].values.all(x,
                x >= 2.0 && x <= 65536.0 && x == double(int(x)))))'
            - fieldPath: .parameters.alpha
              message: must be from 0 to 1
              rule: '!(''alpha'' in self.parameters) || (!has(self.parameters[''alpha''].choices) &&
                !has(self.parameters[''alpha''].switch) && (!has(self.parameters[''alpha''].min) || [self.parameters[''alpha''].min].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters[''alpha''].max) || [self.parameters[''alpha''].max].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters[''alpha''].value) || [self.parameters[''alpha''].value].all(x,
                x >= 0.0 && x <= 1.0)) && (!has(self.parameters[''alpha''].values) || self.parameters[''alpha''].values.all(x,
                x >= 0.0 && x <= 1.0)))'
            - fieldPath: .dataset.factory
              message: 'an AugSearch needs the images themselves: give name or uri'
              rule: '!(has(self.dataset) && has(self.dataset.factory))'
            - fieldPath: .parameters
              message: 'an AugSearch varies only the policy: give each parameter one value'
              rule: self.parameters.all(name, [self.parameters[name]].all(p, has(p.value) && !has(p.when)
                && !has(p.shapesNetwork)))
            - fieldPath: .dataset.selectOn
              message: an AugSearch keeps the test split for its comparison
              rule: '!(has(self.dataset) && has(self.dataset.selectOn) && self.dataset.selectOn in [''Test''])'
            - fieldPath: .parameters.alpha
              message: an AugSearch has no teacher
              rule: '!(has(self.parameters) && [''alpha''].exists(key, key in self.parameters))'
            - fieldPath: .operations
              message: names an operation twice
              rule: self.operations.all(a, self.operations.exists_one(b, a == b))
            - fieldPath: .trials.initial
              message: the random sampler never looks at a score
              rule: '!(has(self.sampler) && has(self.sampler.name) && self.sampler.name in [''random'']
                && has(self.trials) && has(self.trials.initial))'
            description: What to train and how to search.
          status:
            properties:
              phase:
                description: A one-word summary of the conditions.
                enum:
                - Pending
                - Running
                - Blocked
                - Suspended
                - Succeeded
                - Failed
                type: string
              stage:
                description: The earliest unfinished stage, or the last stage once all have finished.
                enum:
                - Preparation
                - Search
                - Confirmation
                - Comparison
                type: string
              conditions:
                description: 'The study''s conditions: Finished, Succeeded, Failed, Blocked and Suspended.'
                items:
                  properties:
                    type:
                      description: The type of the condition. Finished is true once the study has succeeded
                        or failed.
                      enum:
                      - Finished
                      - Succeeded
                      - Failed
                      - Blocked
                      - Suspended
                      type: string
                    status:
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                      type: string
                    reason:
                      description: The cause of the condition, as one CamelCase word.
                      maxLength: 128
                      type: string
                    message:
                      description: An explanation of the condition, with advice if you need to act.
                      maxLength: 2048
                      type: string
                    lastTransitionTime:
                      format: date-time
                      type: string
                      description: The time at which `status` last changed.
                  required:
                  - type
                  - status
                  - reason
                  - message
                  type: object
                maxItems: 8
                type: array
              observedGeneration:
                type: integer
                description: The generation of the spec that this status describes.
              trials:
                properties:
                  succeeded:
                    description: The number of trials that ran to completion.
                    type: integer
                  failed:
                    description: The number of trials that failed, for example by crashing repeatedly
                      while others succeeded.
                    type: integer
                  pruned:
                    description: The number of trials that diverged, ran out of GPU memory or time, or
                      were stopped early as unpromising.
                    type: integer
                  running:
                    description: The number of trials that are training.
                    type: integer
                  queued:
                    description: The number of trials that are waiting for a pod, for a retry or for
                      the study to resume.
                    type: integer
                required:
                - succeeded
                - failed
                - pruned
                - running
                - queued
                type: object
                description: The number of trials in each state.
              selectedOn:
                enum:
                - Validation
                - Test
                type: string
                description: The split on which trials are scored and ranked. If it is Test, testScore
                  is not an independent estimate.
              uri:
                maxLength: 4096
                type: string
                description: The URI of the study's folder in the store.
              gpuTime:
                properties:
                  heldSeconds:
                    description: The seconds for which the study has held GPUs, busy or idle, multiplied
                      by their number.
                    type: integer
                  trainingSeconds:
                    description: The part of heldSeconds that finished trials spent on training and evaluation.
                    type: integer
                  device:
                    description: The kind of device that is counted. With CPU, the seconds are wall time,
                      summed over the trials or workers that run in parallel, however many cores they
                      use.
                    enum:
                    - GPU
                    - CPU
                    type: string
                required:
                - heldSeconds
                - trainingSeconds
                - device
                type: object
                description: The GPU time that the study has used. While the study runs, it may be up
                  to a minute old.
              dataChanged:
                maxLength: 1024
                type: string
                description: How the source data now differs from the copy that the study trains on.
              warnings:
                items:
                  properties:
                    reason:
                      description: The kind of problem, as one CamelCase word.
                      maxLength: 128
                      type: string
                    message:
                      description: What is wrong, and what to do about it.
                      maxLength: 2048
                      type: string
                    count:
                      type: integer
                      description: The number of images or classes that are affected.
                    examples:
                      items:
                        maxLength: 300
                        type: string
                      maxItems: 5
                      type: array
                      description: The names of a few of the affected images or classes.
                  required:
                  - reason
                  - message
                  type: object
                maxItems: 16
                type: array
                description: Problems that do not stop the study, but that you probably want to fix.
              rounded:
                additionalProperties:
                  type: number
                maxProperties: 8
                type: object
                description: Rounded copies of the numbers that kubectl get shows. Programs should read
                  the original fields.
              plannedTrials:
                description: The number of trials planned for all stages together.
                type: integer
              best:
                properties:
                  trial:
                    description: The trial that first tried the policy.
                    type: integer
                  score:
                    description: The score of that trial. It is optimistic, because it is the best of
                      many.
                    type: number
                  run:
                    description: The number of the run, counted from 0.
                    type: integer
                  confirmedScore:
                    type: number
                    description: The policy's mean score on fresh seeds, once confirmation has ended.
                required: &id001
                - trial
                - score
                - run
                type: object
                description: The entry of `runs` with the best score.
              runs:
                description: The best policy of each run so far.
                items:
                  properties:
                    trial:
                      description: The trial that first tried the policy.
                      type: integer
                    score:
                      description: The score of that trial. It is optimistic, because it is the best
                        of many.
                      type: number
                    run:
                      description: The number of the run, counted from 0.
                      type: integer
                    confirmedScore:
                      type: number
                      description: The policy's mean score on fresh seeds, once confirmation has ended.
                  required: *id001
                  type: object
                maxItems: 32
                type: array
              policy:
                properties:
                  uri:
                    description: The URI of the policy.json file.
                    maxLength: 4096
                    type: string
                  digest:
                    description: The SHA-256 digest of the file at `uri`.
                    maxLength: 71
                    pattern: ^sha256:[0-9a-f]{64}$
                    type: string
                  subPolicies:
                    description: The sub-policies of the best policy of every run.
                    items:
                      items:
                        properties:
                          op:
                            description: The image operation to apply.
                            enum:
                            - ShearX
                            - ShearY
                            - TranslateX
                            - TranslateY
                            - Rotate
                            - Solarize
                            - Posterize
                            - Contrast
                            - Color
                            - Brightness
                            - Sharpness
                            - AutoContrast
                            - Invert
                            - Equalize
                            type: string
                          probability:
                            description: The probability that the operation is applied.
                            maximum: 1
                            minimum: 0
                            type: number
                          magnitude:
                            description: The strength of the operation. AutoContrast, Invert and Equalize
                              ignore it.
                            maximum: 10
                            minimum: 0
                            type: number
                        required:
                        - op
                        - probability
                        - magnitude
                        type: object
                      maxItems: 2
                      minItems: 1
                      type: array
                    maxItems: 160
                    minItems: 1
                    type: array
                required:
                - uri
                - digest
                - subPolicies
                type: object
                description: The final policy, which appears once every run has chosen its best.
              comparison:
                properties:
                  scoredOn:
                    description: The split that was scored, which is Test if the data has one. Validation
                      scores favour the searched policy, because it was chosen on that split.
                    enum:
                    - Validation
                    - Test
                    type: string
                  searched:
                    properties:
                      mean:
                        description: The mean score over the seeds.
                        type: number
                      standardError:
                        type: number
                        description: The standard error of the mean, if there are at least two seeds.
                          It does not include the sampling error of the split itself.
                      seeds:
                        description: The number of networks that produced a score.
                        type: integer
                    required: &id002
                    - mean
                    - seeds
                    type: object
                    description: The score with the pooled policy.
                  noPolicy:
                    properties:
                      mean:
                        description: The mean score over the seeds.
                        type: number
                      standardError:
                        type: number
                        description: The standard error of the mean, if there are at least two seeds.
                          It does not include the sampling error of the split itself.
                      seeds:
                        description: The number of networks that produced a score.
                        type: integer
                    required: *id002
                    type: object
                    description: The score with only the spec's crop, flip and Cutout.
                  trivialAugment:
                    properties:
                      mean:
                        description: The mean score over the seeds.
                        type: number
                      standardError:
                        type: number
                        description: The standard error of the mean, if there are at least two seeds.
                          It does not include the sampling error of the split itself.
                      seeds:
                        description: The number of networks that produced a score.
                        type: integer
                    required: *id002
                    type: object
                    description: The score with TrivialAugment, a baseline that needs no search.
                required:
                - scoredOn
                type: object
                description: The scores of the final policy and of two baselines, if spec.comparison
                  is set.
            required:
            - phase
            - stage
            - conditions
            - trials
            - plannedTrials
            - runs
            type: object
            description: The progress and the results of the search.
        x-kubernetes-validations:
        - rule: '(has(self.spec.task) ? has(oldSelf.spec.task) && self.spec.task == oldSelf.spec.task
            : !has(oldSelf.spec.task)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.task
        - rule: '(has(self.spec.dataset) ? has(oldSelf.spec.dataset) && self.spec.dataset == oldSelf.spec.dataset
            : !has(oldSelf.spec.dataset)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])
            || !has(oldSelf.status) || oldSelf.status.trials.succeeded == 0 && !has(oldSelf.status.best)'
          message: cannot change once a trial has a score; give the study a new name, or delete it first
          fieldPath: .spec.dataset
        - rule: '(has(self.spec.model) ? has(oldSelf.spec.model) && self.spec.model == oldSelf.spec.model
            : !has(oldSelf.spec.model)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.model
        - rule: '(has(self.spec.metric.name) ? has(oldSelf.spec.metric.name) && self.spec.metric.name
            == oldSelf.spec.metric.name : !has(oldSelf.spec.metric.name)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.metric.name
        - rule: '(has(self.spec.metric.goal) ? has(oldSelf.spec.metric.goal) && self.spec.metric.goal
            == oldSelf.spec.metric.goal : !has(oldSelf.spec.metric.goal)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.metric.goal
        - rule: '(has(self.spec.training) ? has(oldSelf.spec.training) && self.spec.training == oldSelf.spec.training
            : !has(oldSelf.spec.training)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.training
        - rule: '(has(self.spec.parameters) ? has(oldSelf.spec.parameters) && self.spec.parameters ==
            oldSelf.spec.parameters : !has(oldSelf.spec.parameters)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.parameters
        - rule: '(has(self.spec.trials.nodes) ? has(oldSelf.spec.trials.nodes) && self.spec.trials.nodes
            == oldSelf.spec.trials.nodes : !has(oldSelf.spec.trials.nodes)) || has(oldSelf.status) &&
            oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'',
            ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'',
            ''WaitingForStudy'']) || !has(oldSelf.status) || oldSelf.status.trials.succeeded == 0 &&
            !has(oldSelf.status.best)'
          message: cannot change once a trial has a score; give the study a new name, or delete it first
          fieldPath: .spec.trials.nodes
        - rule: '(has(self.spec.trials.initial) ? has(oldSelf.spec.trials.initial) && self.spec.trials.initial
            == oldSelf.spec.trials.initial : !has(oldSelf.spec.trials.initial)) || has(oldSelf.status)
            && oldSelf.status.conditions.exists(c, c.reason in [''CannotContinue'', ''InvalidSpec'',
            ''LedgerMissing'', ''PolicyUnavailable'', ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'',
            ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.trials.initial
        - rule: '(has(self.spec.seed) ? has(oldSelf.spec.seed) && self.spec.seed == oldSelf.spec.seed
            : !has(oldSelf.spec.seed)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.seed
        - rule: '(has(self.spec.trainer) ? has(oldSelf.spec.trainer) && self.spec.trainer == oldSelf.spec.trainer
            : !has(oldSelf.spec.trainer)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])
            || !has(oldSelf.status) || oldSelf.status.trials.succeeded == 0 && !has(oldSelf.status.best)'
          message: cannot change once a trial has a score; give the study a new name, or delete it first
          fieldPath: .spec.trainer
        - rule: '(has(self.spec.studyId) ? has(oldSelf.spec.studyId) && self.spec.studyId == oldSelf.spec.studyId
            : !has(oldSelf.spec.studyId)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.studyId
        - rule: '(has(self.spec.runs) ? has(oldSelf.spec.runs) && self.spec.runs == oldSelf.spec.runs
            : !has(oldSelf.spec.runs)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.runs
        - rule: '(has(self.spec.subPolicies) ? has(oldSelf.spec.subPolicies) && self.spec.subPolicies
            == oldSelf.spec.subPolicies : !has(oldSelf.spec.subPolicies)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.subPolicies
        - rule: '(has(self.spec.operations) ? has(oldSelf.spec.operations) && self.spec.operations ==
            oldSelf.spec.operations : !has(oldSelf.spec.operations)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.operations
        - rule: '(has(self.spec.sampler) ? has(oldSelf.spec.sampler) && self.spec.sampler == oldSelf.spec.sampler
            : !has(oldSelf.spec.sampler)) || has(oldSelf.status) && oldSelf.status.conditions.exists(c,
            c.reason in [''CannotContinue'', ''InvalidSpec'', ''LedgerMissing'', ''PolicyUnavailable'',
            ''SpecChanged'', ''StudyIdInUse'', ''CheckingStoreKeys'', ''WaitingForPolicy'', ''WaitingForStudy''])'
          message: cannot change; give the study a new name, or delete it first
          fieldPath: .spec.sampler
