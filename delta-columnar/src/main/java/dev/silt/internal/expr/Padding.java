package dev.silt.internal.expr;

import dev.silt.internal.types.Types;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * CHAR(n): a STRING that is stored with spaces up to n characters, and compared as if constants and
 * other CHAR columns had as many.
 */
public final class Padding {
  /** Where a field's metadata has its type as declared, if that has a CHAR or a VARCHAR in it. */
  public static final String DECLARED_TYPE = "__CHAR_VARCHAR_TYPE_STRING";

  private static final Pattern CHAR = Pattern.compile("char\\((\\d{1,9})\\)");

  private Padding() {}

  /** The length of a CHAR field, and 0 for all others. */
  public static int of(Field field) {
    if (!(field.metadata().get(DECLARED_TYPE) instanceof String declared)
        || field.type() != Primitive.STRING) {
      return 0;
    }
    Matcher type = CHAR.matcher(declared);
    return type.matches() ? Integer.parseInt(type.group(1)) : 0;
  }

  /** The length of a CHAR column, and 0 for all other expressions. */
  public static int of(Expr value) {
    return value instanceof Expr.Column column ? column.padding() : 0;
  }

  /** A field for a value, which is a CHAR if the value is. */
  public static Field field(String name, Expr value) {
    return marked(new Field(name, value.type()), of(value));
  }

  /** As {@link Types#plain}, but a CHAR column stays one, as its values keep their spaces. */
  public static StructType plain(StructType columns) {
    return new StructType(
        columns.fields().stream()
            .map(field -> marked(new Field(field.name(), Types.plain(field.type())), of(field)))
            .toList());
  }

  private static Field marked(Field field, int length) {
    return length == 0 ? field : field.withMetadata(DECLARED_TYPE, "char(" + length + ")");
  }

  /** Adds spaces up to a length, and cuts nothing off. */
  public static Expr pad(Expr text, int length) {
    return Functions.call(
        "rpad",
        List.of(
            text,
            Functions.call(
                "greatest",
                List.of(
                    Functions.call("length", List.of(text)),
                    Expr.Literal.of(Primitive.INTEGER, length)))));
  }

  /** Gives the operands of a comparison one length, if they are CHAR columns and constant text. */
  public static List<Expr> even(List<Expr> operands) {
    if (operands.stream().allMatch(operand -> of(operand) == 0)) {
      return operands;
    }
    int[] lengths = new int[operands.size()];
    boolean spaces = false;
    for (int i = 0; i < lengths.length; i++) {
      Expr operand = operands.get(i);
      if (operand instanceof Expr.Literal literal && literal.value() instanceof String text) {
        lengths[i] = text.codePointCount(0, text.length());
        spaces |= text.endsWith(" ");
      } else if (of(operand) > 0) {
        lengths[i] = of(operand);
      } else if (!(operand instanceof Expr.Literal literal && literal.value() == null)) {
        return operands;
      }
    }
    int longest = Arrays.stream(lengths).max().orElseThrow();
    // A bare column lets files be skipped. With spaces in play it is padded too, as not every
    // writer has done so.
    return !spaces && Arrays.stream(lengths).allMatch(length -> length == longest)
        ? operands
        : operands.stream().map(operand -> pad(operand, longest)).toList();
  }
}
