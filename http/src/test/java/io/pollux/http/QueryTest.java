package io.pollux.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The right values are those of Node's URLSearchParams. */
class QueryTest {
  @ParameterizedTest
  @CsvSource({
    "q=100%, q, 100%",
    "q=%2, q, %2",
    "q=%zz, q, %zz",
    "q=%-1, q, %-1",
    "q=%%41, q, %A",
    "q=50%+off&r=1, q, 50% off",
    "q=%2541, q, %41",
    "q=%C3%A9%, q, é%",
    "q=a=b;c, q, a=b;c",
    "5%=a, 5%, a",
    "%E9=a&r=%E9&q=b, q, b"
  })
  void aPercentSignWithoutTwoDigitsStandsForItself(String query, String name, String value) {
    assertThat(Request.get("/?" + query).queries(name)).containsExactly(value);
  }

  /** Node loses the byte in silence. Forms here refuse it, and so does a query. */
  @Test
  void aValueThatIsNotUtf8IsRefused() {
    assertThatExceptionOfType(HttpException.class)
        .isThrownBy(() -> Request.get("/?q=%E9").query("q"));
  }
}
