package walsim.scenario.file;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import walsim.engine.settings.Variant;
import walsim.scenario.Scenario;

/**
 * The built-in scenarios, and the variants that they demonstrate.
 *
 * @param ok always true; every command's JSON has this key
 */
public record LibraryListing(
    boolean ok, List<ScenarioEntry> scenarios, List<VariantEntry> variants) {
  public record ScenarioEntry(String description, String name, List<String> variants) {}

  /** {@code scenario} is the first scenario or group that demonstrates the variant. */
  public record VariantEntry(String description, String name, String scenario) {}

  /** Parses every built-in scenario. */
  public static LibraryListing load() {
    var scenarios = new ArrayList<ScenarioEntry>();
    var variants = new LinkedHashMap<Variant, VariantEntry>();
    for (String name : Library.names()) {
      Scenario scenario = Library.find(name).getFirst();
      scenarios.add(
          new ScenarioEntry(
              scenario.description(),
              name,
              scenario.variants().stream().map(Variant::label).toList()));
      String group = name.replaceFirst("/.*", "");
      for (Variant variant : scenario.variants()) {
        variants.putIfAbsent(variant, new VariantEntry(variant.summary(), variant.label(), group));
      }
    }
    return new LibraryListing(true, List.copyOf(scenarios), List.copyOf(variants.values()));
  }
}
