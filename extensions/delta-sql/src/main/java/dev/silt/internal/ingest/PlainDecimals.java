package dev.silt.internal.ingest;

import dev.silt.internal.types.DecimalText;
import dev.silt.internal.types.Int128;
import dev.silt.types.DecimalType;
import dev.silt.vector.VectorBuilder;
import java.math.RoundingMode;

/** As {@link PlainValues}, for one column of decimals with more than 18 digits. */
final class PlainDecimals {
  private final DecimalType type;
  private final Int128 number = new Int128();
  private final byte[] value = new byte[Int128.BYTES];

  PlainDecimals(DecimalType type) {
    this.type = type;
  }

  /** Adds nothing, and returns false, if the text is spelled in another way or does not fit. */
  boolean add(Scalar text, VectorBuilder column) {
    if (!isPlain(text)) {
      return false;
    }
    int end = text.start + text.length;
    DecimalText.parse(text.bytes, text.start, end, type.scale(), RoundingMode.DOWN, number);
    if (!number.isExact() || !number.fits(type.precision())) {
      return false;
    }
    number.write(value, 0);
    column.addBytes(value, 0, value.length);
    return true;
  }

  /** Rules out what a cast takes besides: a plus, leading zeros, a bare point, an exponent. */
  private static boolean isPlain(Scalar text) {
    int first = text.length > 0 && text.charAt(0) == '-' ? 1 : 0;
    return first < text.length
        && Character.isDigit(text.charAt(first))
        && Character.isDigit(text.charAt(text.length - 1))
        && (text.charAt(first) != '0' || first + 1 == text.length || text.charAt(first + 1) == '.')
        && !text.contains('e')
        && !text.contains('E');
  }
}
