package walsim;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The Maven modules, each with its top-level packages and the modules that it may use directly. */
@SuppressWarnings("ImmutableEnumChecker")
enum ProjectModule {
  WAL(List.of("wal")),
  ENGINE(List.of("engine"), WAL),
  PRIMARY(List.of("primary"), ENGINE),
  STANDBY(List.of("standby"), ENGINE),
  LOGICAL(List.of("logical"), PRIMARY),
  SQL(List.of("sql"), LOGICAL),
  SERVER(List.of("server"), SQL, STANDBY),
  CHECK(List.of("check"), SERVER),
  SCENARIO(List.of("scenario", "postgres"), CHECK),
  SIMULATOR(List.of("sim", "explore", "generate", "differential"), SCENARIO),
  CLUSTER(List.of("cluster"), SERVER),
  ANALYSIS(List.of("analysis"), CHECK, CLUSTER),
  REPORT(List.of("report"), SIMULATOR, ANALYSIS),
  REPLAY(List.of("cli", "failover", "live"), REPORT);

  private final List<String> packageNames;
  private final List<ProjectModule> dependencies;

  ProjectModule(List<String> packageNames, ProjectModule... dependencies) {
    this.packageNames = packageNames;
    this.dependencies = List.of(dependencies);
  }

  String getDirectoryName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** ArchUnit's patterns for the packages of some modules. */
  static String[] listPackagePatterns(Set<ProjectModule> modules) {
    return modules.stream()
        .flatMap(module -> module.packageNames.stream())
        .map(name -> "walsim." + name + "..")
        .toArray(String[]::new);
  }

  /** This module and all that it depends on, directly or not. */
  Set<ProjectModule> collectVisibleModules() {
    Set<ProjectModule> visible = EnumSet.of(this);
    dependencies.forEach(dependency -> visible.addAll(dependency.collectVisibleModules()));
    return visible;
  }
}
