when: { os: ios }
why: Upstream hides its iOS BUILD files until ./configure is run on a Mac
rename:
  - { from: tensorflow/lite/ios/BUILD.apple, to: tensorflow/lite/ios/BUILD }
  - { from: tensorflow/lite/objc/BUILD.apple, to: tensorflow/lite/objc/BUILD }
  - { from: tensorflow/lite/swift/BUILD.apple, to: tensorflow/lite/swift/BUILD }
