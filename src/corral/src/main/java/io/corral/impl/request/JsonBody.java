package io.corral.impl.request;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses the body of a request, or of a row. A large one takes a while, so call it on a worker. */
public final class JsonBody {
  /**
   * An item of an invalidation takes four tokens at most: a cache's name, two brackets and a key.
   */
  private static final long MOST_TOKENS = 5L * Limits.INVALIDATION_ITEMS;

  private static final ObjectMapper MAPPER =
      new ObjectMapper(
          JsonFactory.builder()
              // Of two lists of tags, one would be dropped, and the caller told of success.
              .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
              .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxTokenCount(MOST_TOKENS).build())
              .build());
  private static final TypeReference<Map<String, Object>> FIELDS = new TypeReference<>() {};

  private JsonBody() {}

  /** The example is shown to a caller who sent something other than an object. */
  public static JsonObject parse(InputStream body, String example) {
    try (JsonParser parser = MAPPER.createParser(body)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw badRequest("the body must be a JSON object, such as " + example);
      }
      JsonObject json = new JsonObject(MAPPER.readValue(parser, FIELDS));
      if (parser.nextToken() != null) {
        throw badRequest("the body holds more than one JSON value");
      }
      return json;
    } catch (StreamConstraintsException e) {
      throw new CorralException(
          ErrorCode.TOO_LARGE, "the body has more than 100,000 items, or JSON too deep or long");
    } catch (JacksonException e) {
      throw badRequest("the body is malformed JSON" + where(e.getLocation()) + ": " + cause(e));
    } catch (IOException e) {
      throw badRequest("the body is not UTF-8");
    }
  }

  private static String where(@Nullable JsonLocation at) {
    return at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
  }

  private static String cause(JacksonException failure) {
    return failure instanceof JsonEOFException
        ? "it ends too early"
        : Text.escape(failure.getOriginalMessage().replaceFirst("(?s) \\(for .*", ""));
  }

  private static CorralException badRequest(String message) {
    return new CorralException(ErrorCode.BAD_REQUEST, message);
  }
}
