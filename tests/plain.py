"""A simulator in plain Python that counts tick by tick, to hold the compiled one against."""


def works(shop, machine, tick):
    if not shop.calendars:
        return True
    calendar = shop.calendars[machine]
    on_shift = not calendar.shifts or any(a <= tick % shop.clock.week < b for a, b in calendar.shifts)
    return on_shift and not any(a <= tick < b for a, b in calendar.downtime)


class PlainSimulator:
    def __init__(self, shop):
        self.shop = shop
        self.next = shop.first_operation[:-1].tolist()
        self.ready, self.free, self.family = (
            shop.release.tolist(),
            shop.available.tolist(),
            shop.first_family.tolist(),
        )

    def feasible(self):
        shop = self.shop
        waiting = [op for job, op in enumerate(self.next) if op < shop.first_operation[job + 1]]
        return [option for op in waiting for option in range(shop.first_option[op], shop.first_option[op + 1])]

    def times(self, option):
        """(setup start, start, end)"""
        shop, machine, operation = (
            self.shop,
            self.shop.option_machine[option],
            self.shop.option_operation[option],
        )
        before, after = self.family[machine], shop.family[operation]
        setup = (
            shop.setups[shop.setup_table[machine], before, after] if shop.has_setups and min(before, after) >= 0 else 0
        )
        start = max(self.after_work(machine, self.free[machine], setup), self.ready[shop.operation_job[operation]])
        while not works(shop, machine, start):
            start += 1
        setup_start = start
        while setup:
            setup_start -= 1
            setup -= works(shop, machine, setup_start)
        return setup_start, start, self.after_work(machine, start, shop.option_duration[option])

    def after_work(self, machine, tick, work):
        work = int(work)
        while work:
            work -= works(self.shop, machine, tick)
            tick += 1
        return tick

    def step(self, option):
        shop, times = self.shop, self.times(option)
        machine, operation = shop.option_machine[option], shop.option_operation[option]
        self.next[shop.operation_job[operation]] += 1
        self.ready[shop.operation_job[operation]] = self.free[machine] = times[2]
        self.family[machine] = shop.family[operation]
        return times

    def non_delay(self):
        begins = {option: self.times(option)[0] for option in self.feasible()}
        return {option for option, begin in begins.items() if begin == min(begins.values())}

    def waiting(self, window):
        shop, times = self.shop, {option: self.times(option) for option in self.feasible()}

        def earliest(machine, which):
            return min(found[which] for option, found in times.items() if shop.option_machine[option] == machine)

        now, end, pivot = min((earliest(m, 0), earliest(m, 2), m) for m in {shop.option_machine[o] for o in times})
        first = min(o for o in times if shop.option_machine[o] == pivot and times[o][2] == end)
        kept = set()
        for option, (begin, _, _) in times.items():
            operation, on_pivot = shop.option_operation[option], shop.option_machine[option] == pivot
            if on_pivot or operation == shop.option_operation[first]:
                faster = not on_pivot and shop.option_duration[option] < shop.option_duration[first]
                eligible = 1 if faster else shop.first_option[operation + 1] - shop.first_option[operation]
                if begin == now or (begin < end and begin - now <= window * (end - now) / eligible):
                    kept.add(option)
        return kept
