package walsim.scenario.file;

import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;
import org.yaml.snakeyaml.scanner.ScannerException;
import walsim.wal.InputException;

/** Parses YAML into a tree of bounded size. Scalars remain text; no tag instantiates an object. */
final class YamlLoader {
  private static final int MAX_NESTING = 20;
  private static final int MAX_EXPANDED_CHARACTERS = 1_000_000;

  private final String file;
  private int expandedCharacterCount;

  private YamlLoader(String file) {
    this.file = file;
  }

  static YamlNode parse(String file, String text) {
    var loader = new YamlLoader(file);
    loader.requirePrintable(text);
    Node root = loader.composeTree(text);
    if (root == null) {
      throw YamlNode.createError(file, 1, "the file is empty, and a scenario needs \"steps\"");
    }
    loader.validateTree(root, 0);
    return new YamlNode(file, root);
  }

  private void requirePrintable(String text) {
    int line = 1;
    for (int offset = 0; offset < text.length(); offset = text.offsetByCodePoints(offset, 1)) {
      int c = text.codePointAt(offset);
      if (!StreamReader.isPrintable(c)) {
        throw YamlNode.createError(
            file, line, String.format("YAML does not allow the character U+%04X", c));
      }
      line += c == '\n' ? 1 : 0;
    }
  }

  private @Nullable Node composeTree(String text) {
    var options = new LoaderOptions();
    options.setNestingDepthLimit(MAX_NESTING);
    // The tree walk after parsing limits the expanded size of aliases, and rejects a tag with its
    // line number.
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    options.setTagInspector(_ -> true);
    var untyped =
        new Resolver() {
          @Override
          protected void addImplicitResolvers() {}
        };
    var reader = new StreamReader(text);
    try {
      return new Composer(new ParserImpl(reader, options), untyped, options).getSingleNode();
    } catch (MarkedYAMLException e) {
      throw createSyntaxError(e, reader.getLine());
    } catch (YAMLException | NumberFormatException e) {
      throw YamlNode.createError(
          file, reader.getLine() + 1, "this is not valid YAML: " + e.getMessage());
    }
  }

  private InputException createSyntaxError(MarkedYAMLException e, int linesRead) {
    Mark problem = e.getProblemMark();
    Mark context = e.getContextMark();
    int line = (problem == null ? linesRead : problem.getLine()) + 1;
    String cause = e.getProblem();
    boolean isScannerError = e instanceof ScannerException;
    if (context != null && e.getContext() != null) {
      cause =
          isScannerError && isAtCharacter(context, '*')
              ? "a value that begins with * needs quotes"
              : e.getContext() + " from line " + (context.getLine() + 1) + ", " + cause;
    } else if (isScannerError && problem != null && isAtCharacter(problem, ':')) {
      cause = "this line is indented wrongly, or has a value with \": \" in it that needs quotes";
    }
    return YamlNode.createError(file, line, "this is not valid YAML: " + cause);
  }

  private static boolean isAtCharacter(Mark mark, char expected) {
    int[] codePoints = mark.getBuffer();
    return mark.getPointer() < codePoints.length && codePoints[mark.getPointer()] == expected;
  }

  /** Checks the depth, expanded size and tags of {@code node}, following every alias. */
  private void validateTree(Node node, int depth) {
    var element = new YamlNode(file, node);
    expandedCharacterCount +=
        1 + (node instanceof ScalarNode scalar ? scalar.getValue().length() : 0);
    if (depth > MAX_NESTING) {
      throw element.createError("lists and maps may be nested at most " + MAX_NESTING + " deep");
    }
    if (expandedCharacterCount > MAX_EXPANDED_CHARACTERS) {
      throw element.createError(
          "aliases may expand a file to at most " + MAX_EXPANDED_CHARACTERS + " characters");
    }
    Tag tag = node.getTag();
    if (!tag.equals(Tag.STR) && !tag.equals(Tag.SEQ) && !tag.equals(Tag.MAP)) {
      throw element.createError(
          "a scenario cannot contain the tag " + YamlNode.quoteText(tag.getValue()));
    }
    if (node instanceof SequenceNode list) {
      for (Node child : list.getValue()) {
        validateTree(child, depth + 1);
      }
    } else if (node instanceof MappingNode map) {
      for (NodeTuple entry : map.getValue()) {
        validateTree(entry.getKeyNode(), depth + 1);
        validateTree(entry.getValueNode(), depth + 1);
      }
    }
  }
}
