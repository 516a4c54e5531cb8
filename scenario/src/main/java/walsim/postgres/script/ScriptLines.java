package walsim.postgres.script;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** The body of a shell function under construction, and the library functions that it calls. */
final class ScriptLines {
  private static final int MAX_LINE_LENGTH = 100;

  private final StringBuilder text = new StringBuilder();
  private final Set<String> calledFunctions = new HashSet<>();
  private String indent = "  ";

  /** Adds a line of shell syntax. */
  void addLine(String line) {
    text.append(indent).append(line).append('\n');
  }

  void addCall(String function, String... arguments) {
    addCall(function, List.of(arguments));
  }

  void addCall(String function, List<String> arguments) {
    addLine(formatCall(function, arguments));
  }

  /** Adds the lines of {@code body}, indented, between two lines of shell syntax. */
  void addBlock(String opening, Runnable body, String closing) {
    String outerIndent = indent;
    addLine(opening);
    indent += "  ";
    body.run();
    indent = outerIndent;
    addLine(closing);
  }

  /** Returns a command that passes each of {@code arguments} to {@code function} as text. */
  String formatCall(String function, List<String> arguments) {
    calledFunctions.add(function);
    var command = new StringJoiner(" ").add(function);
    int lineLength = indent.length() + function.length();
    for (String argument : arguments) {
      String word = ShellWords.quoteWord(argument);
      boolean isWrapped = lineLength + word.length() > MAX_LINE_LENGTH;
      command.add(isWrapped ? "\\\n" + indent + "  " + word : word);
      lineLength = (isWrapped ? indent.length() : lineLength) + word.length() + 2;
    }
    return command.toString();
  }

  /** Records that an argument of a call names {@code function}, and returns that name. */
  String referToFunction(String function) {
    calledFunctions.add(function);
    return function;
  }

  Set<String> getCalledFunctions() {
    return calledFunctions;
  }

  /** Returns the definition of the function {@code name} with these lines. */
  String formatFunction(String name) {
    return name + "() {\n" + text + "}";
  }
}
