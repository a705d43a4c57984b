"""Taillard's 80 job shops, regenerated from their seeds.

The generator and seeds are from E. Taillard, "Benchmarks for basic scheduling problems", EJOR 64(2), 1993.
The best-known makespans are those listed by github.com/ScheduleOpt/benchmarks in August 2026.
"""

from collections.abc import Iterator

from offshop.shop import InputError, Labels, Shop

# For each size (jobs, machines), ten times (time seed, machine seed, best-known makespan).
_SIZES = {
    (15, 15): (
        (840612802, 398197754, 1231), (1314640371, 386720536, 1244), (1227221349, 316176388, 1218),
        (342269428, 1806358582, 1175), (1603221416, 1501949241, 1224), (1357584978, 1734077082, 1238),
        (44531661, 1374316395, 1227), (302545136, 2092186050, 1217), (1153780144, 1393392374, 1274),
        (73896786, 1544979948, 1241),
    ),
    (20, 15): (
        (533484900, 317419073, 1357), (1894307698, 1474268163, 1367), (874340513, 509669280, 1342),
        (1124986343, 1209573668, 1345), (1463788335, 529048107, 1339), (1056908795, 25321885, 1360),
        (195672285, 1717580117, 1462), (961965583, 1353003786, 1396), (1610169733, 1734469503, 1332),
        (532794656, 998486810, 1348),
    ),
    (20, 20): (
        (1035939303, 773961798, 1642), (5997802, 1872541150, 1600), (1357503601, 722225039, 1557),
        (806159563, 1166962073, 1644), (1902815253, 1879990068, 1595), (1503184031, 1850351876, 1643),
        (1032645967, 99711329, 1680), (229894219, 1158117804, 1603), (823349822, 108033225, 1625),
        (1297900341, 489486403, 1584),
    ),
    (30, 15): (
        (98640593, 1981283465, 1764), (1839268120, 248890888, 1783), (573875290, 2081512253, 1791),
        (1670898570, 788294565, 1828), (1118914567, 1074349202, 2007), (178750207, 294279708, 1819),
        (1549372605, 596993084, 1771), (798174738, 151685779, 1673), (553410952, 1329272528, 1795),
        (1661531649, 1173386294, 1669),
    ),
    (30, 20): (
        (1841414609, 1357882888, 2005), (2116959593, 1546338557, 1937), (796392706, 1230864158, 1846),
        (532496463, 254174057, 1978), (2020525633, 978943053, 1997), (524444252, 185526083, 2002),
        (1569394691, 487269855, 1889), (1460267840, 1631446539, 1937), (198324822, 1937476577, 1960),
        (38071822, 1541985579, 1923),
    ),
    (50, 15): (
        (17271, 718939, 2760), (660481279, 449650254, 2756), (352229765, 949737911, 2717),
        (1197518780, 166840558, 2839), (1376020303, 483922052, 2679), (2106639239, 955932362, 2781),
        (1765352082, 1209982549, 2943), (1105092880, 1349003108, 2885), (907248070, 919544535, 2655),
        (2011630757, 1845447001, 2723),
    ),
    (50, 20): (
        (8493988, 2738939, 2868), (1991925010, 709517751, 2869), (342093237, 786960785, 2755),
        (1634043183, 973178279, 2702), (341706507, 286513148, 2725), (320167954, 1411193018, 2845),
        (1089696753, 298068750, 2825), (433032965, 1589656152, 2784), (615974477, 331205412, 3071),
        (236150141, 592292984, 2995),
    ),
    (100, 20): (
        (302034063, 1203569070, 5464), (1437643198, 1692025209, 5181), (1792475497, 1039908559, 5568),
        (1647273132, 1012841433, 5339), (696480901, 1689682358, 5392), (1785569423, 1092647459, 5342),
        (117806902, 739059626, 5436), (1639154709, 1319962509, 5394), (2007423389, 749368241, 5358),
        (682761130, 262763021, 5183),
    ),
}  # fmt: skip
_ROWS = [(*size, *row) for size, rows in _SIZES.items() for row in rows]
_INSTANCES = {f"ta{number:02}": row for number, row in enumerate(_ROWS, 1)}
_NAMES: dict[tuple[str, ...], str] = {(str(row[2]), str(row[3])): name for name, row in _INSTANCES.items()}
BEST_KNOWN: dict[str, int] = {name: row[-1] for name, row in _INSTANCES.items()}


def taillard(name: str) -> Shop:
    """Generates one of ta01 to ta80. Machines count from 0, as in the OR-Library layout."""
    if name not in _INSTANCES:
        raise InputError(f"unknown Taillard instance {name!r}; choose from ta01 to ta80")
    jobs, machines, time_seed, machine_seed, _ = _INSTANCES[name]
    times, swaps = _uniform(time_seed), _uniform(machine_seed)
    routes = []
    for _ in range(jobs):
        route = list(range(machines))
        for place in range(machines):
            other = place + int((machines - place) * next(swaps))
            route[place], route[other] = route[other], route[place]
        routes.append([{machine: 1 + int(99 * next(times))} for machine in route])
    return Shop.from_jobs(routes, name=name, labels=Labels(machines=tuple(map(str, range(machines)))))


def name_of_seeds(seeds: list[str]) -> str:
    """Finds an instance's name from its two seeds, which are all that Taillard's own files give."""
    return _NAMES.get(tuple(seeds), "")


def _uniform(seed: int) -> Iterator[float]:
    modulus = 2**31 - 1
    while True:
        seed = seed * 16807 % modulus
        yield seed / modulus
