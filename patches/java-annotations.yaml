when: { os: android }
why: The Java sources name two annotations of other projects, which javac must see but no app needs
add: [{ from: java-annotations, to: java_annotations }]
