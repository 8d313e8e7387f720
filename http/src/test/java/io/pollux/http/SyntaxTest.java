package io.pollux.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.internal.Field;
import io.pollux.http.internal.Syntax;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The parser's short cuts, against the plain way. */
class SyntaxTest {
  @Test
  void aValueEndsWhereTheTableSaysForEveryPairOfBytes() {
    byte[] line = new byte[19];
    for (int pair = 0; pair < 65_536; pair++) {
      for (int at : new int[] {0, 6, 7, 15, 17}) {
        Arrays.fill(line, (byte) 'a');
        line[at] = (byte) (pair >> 8);
        line[at + 1] = (byte) pair;
        assertThat(Syntax.skipValue(line, 0)).isEqualTo(Syntax.skip(Syntax.VALUE, line, 0));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "OTHER")
  void aFieldIsKnownByItsWholeNameInAnyCase(Field field) {
    String title = field.title;
    assertThat(List.of(title, title.toLowerCase(Locale.ROOT), title.toUpperCase(Locale.ROOT)))
        .map(SyntaxTest::named)
        .containsOnly(field);
    assertThat(List.of(title + "s", title.substring(0, title.length() - 1) + "_"))
        .map(SyntaxTest::named)
        .containsOnly(Field.OTHER);
  }

  private static Field named(String name) {
    return Field.named(name.getBytes(US_ASCII), 0, name.length());
  }

  @Test
  void theFastWaysAgreeWithTheTableForEveryByteInEveryPlace() {
    byte[] word = "content-length".getBytes(US_ASCII);
    for (int place = 0; place < 16; place++) {
      for (int value = 0; value < 256; value++) {
        byte[] line = "Content-Length: 1234567890\r\n".getBytes(US_ASCII);
        line[place] = (byte) value;
        assertThat(Syntax.skipName(line, 0)).isEqualTo(Syntax.skip(Syntax.TOKEN, line, 0));
        for (int end = 4; end <= word.length && Syntax.is(Syntax.VALUE, (byte) value); end++) {
          assertThat(Syntax.spellsToken(line, 0, end, Arrays.copyOf(word, end)))
              .isEqualTo(Syntax.spells(line, 0, end, new String(word, 0, end, US_ASCII)));
        }
      }
    }
  }
}
