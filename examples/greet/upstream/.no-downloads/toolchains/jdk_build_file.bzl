"""There is no JDK."""

JDK_BUILD_TEMPLATE = ""
