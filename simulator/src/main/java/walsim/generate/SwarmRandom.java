package walsim.generate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** A seeded random number generator, with a random weight for each {@link Feature}. */
final class SwarmRandom {
  /** Selects one of several suppliers, with a probability proportional to its weight. */
  final class WeightedChoice<T> {
    private final List<Supplier<T>> suppliers = new ArrayList<>();

    WeightedChoice<T> add(int weight, Supplier<T> supplier) {
      suppliers.addAll(Collections.nCopies(weight, supplier));
      return this;
    }

    WeightedChoice<T> add(Feature feature, Supplier<T> supplier) {
      return add(getWeight(feature), supplier);
    }

    T selectOrElse(Supplier<T> fallback) {
      return (suppliers.isEmpty() ? fallback : selectRandom(suppliers)).get();
    }
  }

  final FeatureProfile profile;
  private final RandomGenerator random;
  private final Map<Feature, Integer> weights = new EnumMap<>(Feature.class);

  SwarmRandom(long seed, GeneratorTarget target) {
    this.random = new SplittableRandom(seed);
    var choice = new WeightedChoice<FeatureProfile>();
    for (FeatureProfile each : FeatureProfile.values()) {
      choice.add(each.weight, () -> each);
    }
    // On real servers a small scenario costs as much as a large one.
    this.profile =
        target.isSimulated() || nextBoolean(50)
            ? choice.selectOrElse(() -> FeatureProfile.NONE)
            : FeatureProfile.NONE;
    for (Feature feature : Feature.values()) {
      if (random.nextDouble() < profile.getProbability(feature) && target.supports(feature)) {
        weights.put(
            feature,
            profile.getProbability(feature) == 1
                ? selectRandom(3, 6, 12)
                : selectRandom(1, 2, 5, 12));
      }
    }
  }

  /** Returns 0 if {@code feature} is disabled. */
  int getWeight(Feature feature) {
    return weights.getOrDefault(feature, 0);
  }

  boolean isEnabled(Feature feature) {
    return weights.containsKey(feature);
  }

  boolean nextBoolean(int percent) {
    return random.nextInt(100) < percent;
  }

  /** Both bounds are inclusive. */
  int nextIntInclusive(int min, int max) {
    return random.nextInt(min, max + 1);
  }

  <T> T selectRandom(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @SafeVarargs
  final <T> T selectRandom(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  <T> void shuffle(List<T> list) {
    Collections.shuffle(list, new Random(random.nextLong()));
  }

  <T> WeightedChoice<T> newWeightedChoice() {
    return new WeightedChoice<>();
  }
}
