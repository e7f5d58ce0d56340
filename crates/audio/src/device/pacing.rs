//! How much audio to gather before playing, so that playback does not overtake generation.
//!
//! All quantities are seconds; `now` counts from any fixed moment.

/// Pushes closer together than this are parts of one delivery.
const SAME_DELIVERY: f64 = 0.02;
/// Generation may turn out this much slower than it has been.
const CAUTION: f64 = 1.15;
/// How much more audio is assumed to be coming when nobody has said.
const UNKNOWN_REMAINDER: f64 = 10.0;
/// An estimate of the total may be this far short.
const ESTIMATE_SLACK: f64 = 1.1;
/// A slow machine reading a book plays it in stretches at least this long, rather than waiting for hours.
const MAX_WAIT_FOR: f64 = 30.0;

/// The pace at which audio has been arriving.
#[derive(Default)]
pub(super) struct Pacing {
    expected: Option<f64>,
    began: f64,
    received: f64,
    /// When the first delivery came, and how much it brought.
    first: Option<(f64, f64)>,
    latest: f64,
    longest_gap: f64,
}

impl Pacing {
    pub(super) fn expect(&mut self, total: f64, now: f64) {
        self.expected = Some(total);
        if self.first.is_none() {
            self.began = now;
        }
    }

    pub(super) fn receive(&mut self, seconds: f64, now: f64) {
        self.received += seconds;
        let (at, brought) = self.first.get_or_insert((now, 0.0));
        if now - *at < SAME_DELIVERY {
            *brought = self.received;
        } else {
            self.longest_gap = self.longest_gap.max(now - self.latest);
        }
        self.latest = now;
    }

    /// How much unplayed audio makes it safe to play.
    pub(super) fn needed(&self, now: f64) -> f64 {
        let Some((first_at, first_brought)) = self.first else { return MAX_WAIT_FOR };
        // The first delivery includes one-off costs, so it sets the pace only until there is a second.
        let (took, brought, gap) = if self.received > first_brought {
            (self.latest - first_at, self.received - first_brought, self.longest_gap)
        } else {
            (first_at - self.began, first_brought, first_at - self.began)
        };
        // A delivery that is overdue is news too.
        let overdue = (now - self.latest - gap).max(0.0);
        let cost = CAUTION * (took + overdue) / brought;
        let remainder = match self.expected {
            Some(total) => (total * ESTIMATE_SLACK - self.received).max(1.0),
            None => UNKNOWN_REMAINDER.max(self.received),
        };
        let next_delivery = CAUTION * (gap + overdue) / cost.max(1.0);
        (next_delivery + remainder * (cost - 1.0).max(0.0)).min(MAX_WAIT_FOR)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Delivers `total` seconds one at a time, each taking `cost`. Gives when playing starts and whether it runs dry.
    fn simulate(total: u32, cost: f64) -> (f64, bool) {
        let mut pacing = Pacing::default();
        pacing.expect(total.into(), 0.0);
        let arrival = |second: u32| f64::from(second) * cost;
        let ready = (1..total).find(|&second| {
            pacing.receive(1.0, arrival(second));
            f64::from(second) >= pacing.needed(arrival(second))
        });
        let start = arrival(ready.unwrap_or(total));
        (start, (1..=total).any(|second| arrival(second) > start + f64::from(second - 1)))
    }

    #[test]
    fn a_fast_machine_plays_its_first_delivery_at_once() {
        assert_eq!(simulate(20, 0.4), (0.4, false));
    }

    #[test]
    fn a_slow_machine_never_runs_dry_and_starts_before_the_end() {
        for cost in [0.9, 1.0, 1.1, 1.5, 2.0, 3.0] {
            let (start, ran_dry) = simulate(20, cost);
            assert!(!ran_dry && start < 20.0 * cost, "at {cost} s a second it started after {start} s");
        }
    }

    #[test]
    fn a_book_on_a_slow_machine_starts_within_a_bounded_wait() {
        assert_eq!(simulate(36_000, 2.0).0, 2.0 * MAX_WAIT_FOR);
    }

    #[test]
    fn loading_the_model_is_not_mistaken_for_slowness() {
        let mut pacing = Pacing::default();
        pacing.receive(1.0, 8.0);
        assert!(pacing.needed(8.0) > 1.0);
        pacing.receive(1.0, 8.3);
        assert!(pacing.needed(8.3) < 1.0);
    }
}
