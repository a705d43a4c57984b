"""The largest inputs that offshop accepts. Anything larger is refused before memory is spent on it."""

MAX_OPERATIONS = 2_000_000
MAX_OPTIONS = 20_000_000
MAX_MACHINES = 10_000
MAX_SETUP_CELLS = 50_000_000
MAX_FILE_BYTES = 256 * 2**20
# A plan of MAX_OPERATIONS such durations, each after such a setup, still fits int64.
MAX_TICKS = 10**11
MAX_SEED = 2**32 - 1
MAX_DECISIONS = 500_000_000  # in a dataset
MAX_OPERATORS = 2_000
MAX_OPEN_SPANS = 5_000_000  # shifts in one calendar, up to its last date
MAX_STINTS = 20_000_000  # stretches of operators' work in one plan
