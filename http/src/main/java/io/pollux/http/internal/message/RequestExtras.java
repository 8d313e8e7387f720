package io.pollux.http.internal.message;

import io.pollux.http.Attribute;
import io.pollux.http.HttpRequester;
import io.pollux.http.Response;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a request that few have, kept apart so that the rest stay small.
 *
 * @param prefix what routers have taken off the front of its path
 */
public record RequestExtras(
    Map<String, String> parameters,
    Map<Attribute<?>, Object> attributes,
    String prefix,
    @Nullable Consumer<Response> onInterim,
    HttpRequester.@Nullable Upgrade upgrade) {

  public static final RequestExtras NONE = new RequestExtras(Map.of(), Map.of(), "", null, null);

  /** Those of the routers around this one stay, unless a name is used again. */
  public RequestExtras plusParameters(Map<String, String> values) {
    return new RequestExtras(merge(parameters, values), attributes, prefix, onInterim, upgrade);
  }

  RequestExtras plusAttribute(Attribute<?> key, Object value) {
    return new RequestExtras(
        parameters, merge(attributes, Map.of(key, value)), prefix, onInterim, upgrade);
  }

  public RequestExtras plusPrefix(String taken) {
    return new RequestExtras(parameters, attributes, prefix + taken, onInterim, upgrade);
  }

  RequestExtras withOnInterim(Consumer<Response> listener) {
    return new RequestExtras(parameters, attributes, prefix, listener, upgrade);
  }

  public RequestExtras withUpgrade(HttpRequester.Upgrade next) {
    return new RequestExtras(parameters, attributes, prefix, onInterim, next);
  }

  private static <K, V> Map<K, V> merge(Map<K, V> old, Map<K, V> added) {
    if (old.isEmpty()) {
      return added;
    }
    Map<K, V> both = new HashMap<>(old);
    both.putAll(added);
    return both;
  }
}
