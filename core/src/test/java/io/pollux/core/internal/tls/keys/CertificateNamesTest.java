package io.pollux.core.internal.tls.keys;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CertificateNamesTest {
  @ParameterizedTest
  @CsvSource({"www.shop.test, *.shop.test", "localhost, localhost", ".test, .test", "'', ''"})
  void aStarStandsOnlyForAFirstLabelThatOthersFollow(String host, String wildcard) {
    assertThat(CertificateNames.wildcardFor(host)).isEqualTo(wildcard);
  }
}
