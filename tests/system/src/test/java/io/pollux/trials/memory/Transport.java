package io.pollux.trials.memory;

enum Transport {
  HTTP1("http", false),
  HTTP2("h2c", true),
  TLS("https", false),
  HTTP2_TLS("https", true);

  final String scheme;
  final boolean isHttp2;

  Transport(String scheme, boolean isHttp2) {
    this.scheme = scheme;
    this.isHttp2 = isHttp2;
  }

  boolean isSecure() {
    return scheme.equals("https");
  }
}
