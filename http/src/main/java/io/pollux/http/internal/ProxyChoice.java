package io.pollux.http.internal;

import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says which proxy a request goes through. For any thread. */
public interface ProxyChoice {
  ProxyChoice DIRECT = (_, _) -> null;

  /** Returns null if the origin is reached directly. */
  @Nullable ForwardProxy proxyFor(Origin origin, String target);

  /** Takes what {@link ForwardProxy#parse} does, or the empty string for none. */
  static ProxyChoice always(String url, Fields fields) {
    ForwardProxy proxy = url.isEmpty() ? null : ForwardProxy.parse(url, fields);
    return (_, _) -> proxy;
  }

  /** As in the JDK's client, only the first answer counts, and only if it is an HTTP proxy. */
  static ProxyChoice by(ProxySelector selector) {
    return (origin, target) -> {
      List<Proxy> listed = selector.select(uriOf(origin, target));
      return !listed.isEmpty()
              && listed.getFirst().type() == Proxy.Type.HTTP
              && listed.getFirst().address() instanceof InetSocketAddress at
          ? new ForwardProxy(
              ForwardProxy.Kind.HTTP, at.getHostString(), at.getPort(), "", "", Fields.NONE)
          : null;
    };
  }

  private static URI uriOf(Origin origin, String target) {
    String root = origin.withoutH2c().toString();
    try {
      return new URI(root + target);
    } catch (URISyntaxException _) {
      return URI.create(root + "/"); // a target may hold more than a URI can
    }
  }

  /** Reads the variables as curl does. */
  static ProxyChoice fromEnvironment(Map<String, String> variables) {
    // Under CGI, HTTP_PROXY is what a client has put in its Proxy header.
    ProxyChoice plain =
        always(firstOf(variables, "http_proxy", "all_proxy", "ALL_PROXY"), Fields.NONE);
    ProxyChoice secure =
        always(
            firstOf(variables, "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
            Fields.NONE);
    NoProxyList exceptions = new NoProxyList(firstOf(variables, "no_proxy", "NO_PROXY"));
    return (origin, target) ->
        exceptions.has(origin.hostWithoutBrackets())
            ? null
            : (origin.secure() ? secure : plain).proxyFor(origin, target);
  }

  private static String firstOf(Map<String, String> variables, String... names) {
    return Stream.of(names)
        .map(name -> variables.getOrDefault(name, ""))
        .filter(value -> !value.isEmpty())
        .findFirst()
        .orElse("");
  }
}
