package io.pollux.web;

import io.pollux.http.Headers;
import io.pollux.http.Response;

/** Tells caches which request fields a response depends on. */
final class Vary {
  private Vary() {}

  static Response on(String field, Response response) {
    Headers headers = response.headers();
    return headers.lists("Vary", field) || headers.lists("Vary", "*")
        ? response
        : response.withHeaders(headers.plus("Vary", field));
  }
}
