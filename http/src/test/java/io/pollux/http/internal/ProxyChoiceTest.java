package io.pollux.http.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxyChoiceTest {
  private static String chosen(ProxyChoice choice, String url) {
    Url parsed = Url.parse(url);
    ForwardProxy proxy = choice.proxyFor(parsed.origin(), parsed.target());
    return proxy == null ? "direct" : proxy.host();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "proxy:3128 | HTTP proxy proxy:3128 |",
        "proxy | HTTP proxy proxy:1080 |",
        "http://proxy | HTTP proxy proxy:1080 |",
        "HTTP://my_proxy:1/ | HTTP proxy my_proxy:1 |",
        "http://proxy:1/any?thing | HTTP proxy proxy:1 |",
        "https://proxy | HTTPS proxy proxy:443 |",
        "[::1]:8 | HTTP proxy ::1:8 |",
        "socks://p | SOCKS4 proxy p:1080 |",
        "socks5h://p:9 | SOCKS5H proxy p:9 |",
        "u:p@proxy:1 | HTTP proxy proxy:1 | dTpw",
        "http://u@proxy:1 | HTTP proxy proxy:1 | dTo=",
        "http://u%40x:p%3A%2F%24@proxy:1 | HTTP proxy proxy:1 | dUB4OnA6LyQ=",
        "http://u:a@b%@proxy:1 | HTTP proxy proxy:1 | dTphQGIl",
        "http://%C3%BC:\u00fc@proxy:1 | HTTP proxy proxy:1 | w7w6w7w="
      })
  void aProxyIsGivenAsToCurl(String url, String expected, String basic) {
    ForwardProxy proxy = ForwardProxy.parse(url, Fields.NONE);

    assertThat(proxy).hasToString(expected);
    assertThat(proxy.fields().first("Proxy-Authorization"))
        .isEqualTo(basic == null ? null : "Basic " + basic);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ftp://u:secret@p",
        "u:secret@p:0",
        "u:secret@p:65536",
        "u:secret@",
        "http://u:1/secret@p",
        "u:secret@a b",
        "socks4://u%00:secret@p"
      })
  void aWrongProxyIsRefusedAndItsPasswordIsNotShown(String url) {
    assertThatThrownBy(() -> ForwardProxy.parse(url, Fields.NONE))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageNotContaining("secret");
  }

  @ParameterizedTest
  @CsvSource({
    "http_proxy=a https_proxy=b, http://x, a", "http_proxy=a https_proxy=b, wss://x, b",
        "http_proxy=a, https://x, direct",
    "HTTP_PROXY=a, http://x, direct", "HTTPS_PROXY=a, https://x, a",
        "HTTPS_PROXY=a https_proxy=b, https://x, b",
    "ALL_PROXY=a, h2c://x, a", "all_proxy=a http_proxy=b, http://x, b",
        "all_proxy=a https_proxy=, https://x, a",
    "all_proxy=a, http://localhost, a", "all_proxy=a NO_PROXY=x, http://x, direct",
        "all_proxy=a NO_PROXY=x no_proxy=y, http://x, a"
  })
  void theVariablesAreThoseOfCurl(String variables, String url, String expected) {
    Map<String, String> environment =
        Stream.of(variables.split(" "))
            .map(it -> it.split("=", 2))
            .collect(Collectors.toMap(it -> it[0], it -> it[1]));

    assertThat(chosen(ProxyChoice.fromEnvironment(environment), url)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "* | a.test | true",
        "a.test | A.test:81 | true",
        "A.Test | b.a.test | true",
        ".a.test | a.test | true",
        "a.test | ba.test | false",
        "a.test. | a.test | true",
        "a.test | a.test. | true",
        "x, a.test ,y | a.test | true",
        "x a.test | a.test | true",
        ", | a.test | false",
        "*.test | a.test | false",
        "x,* | a.test | false",
        "a.test:81 | a.test:81 | false",
        "127.0.0.1 | 127.0.0.1 | true",
        "0.0.1 | 127.0.0.1 | false",
        "127.0.0.0/23 | 127.0.1.9 | true",
        "127.0.0.0/23 | 127.0.2.9 | false",
        "127.0.0.0/8 | localhost | false",
        "127.0.0.1/33 | 127.0.0.1 | false",
        "::1 | [::1] | true",
        "::/127 | [::1] | true",
        "::/127 | [::2] | false",
        "::/1 | 127.0.0.1 | false"
      })
  void soAreTheirExceptions(String list, String host, boolean direct) {
    ProxyChoice choice = ProxyChoice.fromEnvironment(Map.of("http_proxy", "p", "no_proxy", list));

    assertThat(chosen(choice, "http://" + host)).isEqualTo(direct ? "direct" : "p");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http://my_app/a|b?%", "h2c://[::1]:8/", "wss://a~b./"})
  void aSelectorIsAskedAboutAnyUrl(String url) {
    assertThat(
            chosen(
                ProxyChoice.by(ProxySelector.of(InetSocketAddress.createUnresolved("p", 1))), url))
        .isEqualTo("p");
  }
}
