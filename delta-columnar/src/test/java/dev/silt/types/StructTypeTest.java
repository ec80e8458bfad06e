package dev.silt.types;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StructTypeTest {
  private static StructType named(String... names) {
    return new StructType(Stream.of(names).map(name -> new Field(name, Primitive.LONG)).toList());
  }

  @Test
  void theExactSpellingWinsAndThenTheFirst() {
    StructType struct = named("Ab", "aB", "aB");
    assertThat(Stream.of("aB", "Ab", "ab", "b").map(struct::indexOf)).containsExactly(1, 0, 0, -1);
  }

  @Test
  void namesMatchAsEqualsIgnoreCaseDoes() {
    List<String> names =
        List.of("i", "I", "İ", "ı", "ß", "ss", "ẞ", "οσ", "ΟΣ", "ος", "𐐀", "𐐨", "k", "\u212A");
    for (String column : names) {
      for (String asked : names) {
        assertThat(named(column).indexOf(asked))
            .as("%s for %s", asked, column)
            .isEqualTo(column.equalsIgnoreCase(asked) ? 0 : -1);
      }
    }
  }

  @Test
  void findsItsFieldsAfterSerialization() throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(named("a", "b"));
    }
    StructType copy =
        (StructType)
            new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    assertThat(copy).isEqualTo(named("a", "b"));
    assertThat(copy.indexOf("B")).isEqualTo(1);
  }
}
