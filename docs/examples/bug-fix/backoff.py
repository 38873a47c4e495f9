def delays(attempts, first=0.5, longest=30.0):
    """The seconds to wait before each retry. They double, up to `longest`."""
    return [min(first * 2**attempt, longest) for attempt in range(attempts)]
