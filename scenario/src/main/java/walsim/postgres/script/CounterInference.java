package walsim.postgres.script;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Recovers the loop of a {@code repeat}, which the scenario's parser has expanded. */
final class CounterInference {
  private CounterInference() {}

  /**
   * Returns the command in which 1, 2 and so on for {@link ShellWords#COUNTER} give {@code
   * commands}, of which there are at least two. Returns empty if there is no such command.
   */
  static Optional<List<String>> inferCommand(List<List<String>> commands) {
    List<String> first = commands.get(0);
    List<String> second = commands.get(1);
    var template = new ArrayList<String>();
    for (int index = 0; index < Math.min(first.size(), second.size()); index++) {
      template.add(markDifferences(first.get(index), second.get(index)));
    }
    for (int index = 0; index < commands.size(); index++) {
      String counter = String.valueOf(index + 1);
      List<String> expanded =
          template.stream()
              .map(word -> word.replace(String.valueOf(ShellWords.COUNTER), counter))
              .toList();
      if (!expanded.equals(commands.get(index))) {
        return Optional.empty();
      }
    }
    return Optional.of(template);
  }

  private static String markDifferences(String first, String second) {
    char[] characters = first.toCharArray();
    for (int index = 0; index < Math.min(first.length(), second.length()); index++) {
      if (characters[index] != second.charAt(index)) {
        characters[index] = ShellWords.COUNTER;
      }
    }
    return new String(characters);
  }
}
