# The open questions are answered without the test set. Each seed draws a sample of the training set, of which one part
# trains the classifier and the other is held out to score it. Points with the same seed share their sample.
extends: _classifier.yaml

params:
  train_images: 2000
  held_out_images: 2000
  seed: 1
  preparation: plain
  prepared: ${preparation}       # the stage or output whose images are used

stages:
  sample:
    use: select
    images: digits
    take: ${train_images + held_out_images}
    seed: ${seed}
  plain:                         # dark on white, as the author had them
    use: invert
    images: sample
  train:
    use: select
    images: ${prepared}
    where: '!own || (index + seed) % 5 != 0'
    take: '${own ? nil : train_images}'
  test:
    use: select
    images: ${prepared}
    where: '!own || (index + seed) % 5 == 0'
    skip: '${own ? 0 : train_images}'
