import org.jspecify.annotations.NullMarked;

/** What a web service needs beside HTTP itself: events, forms, cookies, filters and a proxy. */
@NullMarked
module io.pollux.web {
  requires transitive io.pollux.http;
  requires static org.jspecify;

  exports io.pollux.web;
}
