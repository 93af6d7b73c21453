//! The conversion to expect at each score.

use super::{Histogram, Tally};

pub const PARTS_OF_A_LEAD: u64 = 1_000;
const NEWTON_STEPS: usize = 50;
/// This keeps the slope finite where the scores part the outcomes perfectly.
const RIDGE: f64 = 0.01;

impl Histogram {
    /// Returns the same leads at each score, converting as the leads at the same place in `ranking` did. They are
    /// counted in [parts](PARTS_OF_A_LEAD), so that three leads can have another rate than a third.
    ///
    /// Points are proportional to log-odds, so the rates are smoothed by a logistic curve. Otherwise the luck of a
    /// few leads would say that 70 is worse than 60.
    pub fn converting_like(&self, ranking: &Self) -> Self {
        let (all, mut above) = (self.all(), 0);
        let reached = |leads: u64| ranking.reach(leads as f64 / all.leads as f64) * all.converted as f64;
        let point = |(score, rank): (usize, &Tally)| {
            above += rank.leads;
            let converted = (reached(above) - reached(above - rank.leads)).min(rank.leads as f64);
            Point { place: (score as f64 - 50.0) / 25.0, leads: rank.leads as f64, converted }
        };
        let points: Vec<Point> = self.0.iter().enumerate().rev().map(point).collect();
        let curve = Curve::fit(&points);

        let expect = |point: &Point| {
            let leads = point.leads as u64 * PARTS_OF_A_LEAD;
            Tally { leads, converted: (leads as f64 * curve.at(point.place)).round() as u64 }
        };
        Self(points.iter().rev().map(expect).collect())
    }
}

struct Point {
    place: f64,
    leads: f64,
    converted: f64,
}

#[derive(Default)]
struct Curve {
    intercept: f64,
    slope: f64,
}

impl Curve {
    fn at(&self, place: f64) -> f64 {
        1.0 / (1.0 + (-self.intercept - self.slope * place).exp())
    }

    fn fit(points: &[Point]) -> Self {
        let mut curve = Self::default();
        for _ in 0..NEWTON_STEPS {
            let error = |it: &Point| it.converted - it.leads * curve.at(it.place);
            let weight = |it: &Point| it.leads * curve.at(it.place) * (1.0 - curve.at(it.place));
            let moment = |of: &dyn Fn(&Point) -> f64, power| -> f64 {
                points.iter().map(|it| of(it) * it.place.powi(power)).sum()
            };
            let (level, tilt) = (moment(&error, 0), moment(&error, 1) - RIDGE * curve.slope);
            let (a, b, c) = (moment(&weight, 0) + RIDGE, moment(&weight, 1), moment(&weight, 2) + RIDGE);
            let step = [c * level - b * tilt, a * tilt - b * level].map(|it| it / (a * c - b * b));
            let damping = step[0].hypot(step[1]).max(1.0);
            curve.intercept += step[0] / damping;
            curve.slope += step[1] / damping;
        }
        curve
    }
}
