<manifest package="org.tensorflow.lite" />
