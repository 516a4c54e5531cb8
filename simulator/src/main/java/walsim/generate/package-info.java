/**
 * Generates a scenario from a seed: nodes, settings, workload and faults. Each seed enables only
 * some {@linkplain walsim.generate.Feature features}, mostly those of its {@link
 * walsim.generate.FeatureProfile}, which makes each combination of those more frequent.
 *
 * <p>It imports the scenario and SQL packages, runs nothing, and refers to no variant. Generated
 * steps may fail or block, so a scenario stays meaningful when the shrinker removes some of them.
 */
@NullMarked
package walsim.generate;

import org.jspecify.annotations.NullMarked;
