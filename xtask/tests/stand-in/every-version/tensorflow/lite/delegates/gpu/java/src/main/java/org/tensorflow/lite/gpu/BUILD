filegroup(name = "gpu_delegate", srcs = ["GpuDelegateFactory.java"])

filegroup(name = "gpu_delegate_impl", srcs = ["GpuDelegate.java"])
