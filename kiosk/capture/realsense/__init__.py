"""RealSense cameras and recordings. Only child processes load the SDK, which can hang or crash."""
