"""The detector's numbers that were chosen by trial. benchmarks/fit_tuning.py fits them."""

from dataclasses import dataclass, replace

from mien.recognition.settings import Settings, recipe_named


@dataclass(frozen=True)
class Tuning:
    """Scores are in units of a usual mark's height."""

    smoothing: float = 0.5  # As a share of the marks' usual length.
    ridge: float = 20.0  # Divided by the number of marks.
    least_ridge: float = 1.0  # However many there are.
    prior: float = 10.0  # The seconds of background that the population's spreads count as.
    sparsity: float = 0.05  # The share of the best feature's effect that any other must show.
    clear: float = 5.0  # A named signal that moves by this many spreads shuts out the rest of the face.
    speed_doubt: float = 0.3  # The share that is taken off the effect of a speed.
    side_doubt: float = 0.55  # Likewise of a difference between the sides, after one mark.
    detail_ridge: float = 2.0  # For a direction in edges or texture.
    detail_error: float = 0.5  # Its relative variance, when it is learned from one marked second.
    strangeness: float = 0.6  # The cost of features that differ between resting people.
    drift: float = 0.1  # How far rest strays from the person's.
    busy: float = 0.35  # The share of time that an action is expected to fill.
    opposed: float = 0.0  # The share of that for which the face goes the other way, as from smile to pout.
    evidence: float = 10.0  # The most independent looks at rest that footage counts for.
    detail_spread: float = 0.7  # How far strangers differ at rest, by a score of edges and texture alone.
    noise: float = 0.15  # How much more a resting score may wander than it did in teaching.
    lively: float = 0.5  # A face whose score never moves this far within a recording is partly frozen.
    faintest: float = 0.5  # The least that a person's usual event is taken to be.
    faintest_frozen: float = 0.3  # Likewise for a frozen face.
    caution: float = 1.6  # Nor is it taken to be less than this many times the doubt about their rest.
    usual_events: float = 3.0  # The marks' height counts as this many of the person's own events.
    near_misses: float = 3.0  # With more than this for each event, a person's events are taken for noise.
    lasting: float = 0.25  # How far a held action's score is discounted where it does not come and go.
    threshold: float = 0.55
    edge: float = 0.45  # An event runs between the times at which it passes this share of its height.
    habit: float = 3.0  # How firmly those two are held against the marks' own best.
    leeway: float = 0.1  # A brief action comes and goes within its usual length and this many seconds.
    onset: float = 0.135  # It reaches its height within this many seconds, however its end is marked.
    sudden: float = 0.6  # The share of its score that is for doing so, and not for coming and going.
    length: float = 0.3  # The power of its length, against the usual one, that a held hill's strength has.
    regular: float = 0.2  # Lengths that vary by this share leave half the say over edges to the usual one.
    ceiling: float = 0.8  # A held action is not over because it has been stronger than this.
    odd: float = 0.7  # The seconds for which a face looks odd, before a part is lost and after it is found.
    dragged: float = 2.5  # The seconds for which a cover that comes or goes may drag the rest of the mesh.
    veto: float = 0.5  # An event is dropped if a (none) is nearer than this share of the way to any mark.

    def with_weights(self, settings: Settings) -> Tuning:
        """As in the paper, λL is the cost of putting a change down to rest, and λG that of using more."""
        usual, (lambda_l, lambda_g) = recipe_named(settings.recipe), settings.weights
        drift, sparsity = self.drift * usual.lambda_l / lambda_l, self.sparsity * lambda_g / usual.lambda_g
        return replace(self, drift=drift, sparsity=sparsity)
