package io.corral.impl.codec;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses JSON as Vert.x does, except that no number loses a digit. */
public enum JsonValues {
  /** For JSON that is written out again: each number stays as it was. */
  FOR_TEXT,

  /**
   * For the event bus, whose receivers read a fraction as a double. One that a double cannot hold
   * becomes a string.
   */
  FOR_BUS;

  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
          .streamReadConstraints(Mappers.ANY_LENGTH)
          .build();

  /** Throws an {@code IllegalArgumentException} if it is not JSON. */
  public @Nullable Object parse(byte[] json) {
    try (JsonParser in = FACTORY.createParser(json)) {
      Object value = valueOf(in, in.nextToken());
      if (in.nextToken() != null) {
        throw new JsonParseException(in, "more follows the JSON");
      }
      if (value instanceof Map<?, ?>) {
        @SuppressWarnings("unchecked") // It was made here.
        Map<String, Object> names = (Map<String, Object>) value;
        return new JsonObject(names);
      }
      return value instanceof List<?> items ? new JsonArray(items) : value;
    } catch (IOException e) {
      throw new IllegalArgumentException(Refusals.cause(e), e);
    }
  }

  /** Copies it token by token, with each number as it was. Throws as {@link #parse} does. */
  static void copy(byte[] json, JsonGenerator out) {
    try (JsonParser in = FACTORY.createParser(json)) {
      do {
        JsonToken token = in.nextToken();
        if (token == null) {
          throw new JsonParseException(in, "the JSON is empty");
        } else if (token.isNumeric()) {
          out.writeNumber(in.getText());
        } else {
          out.copyCurrentEvent(in);
        }
      } while (!in.getParsingContext().inRoot());
      if (in.nextToken() != null) {
        throw new JsonParseException(in, "more follows the JSON");
      }
    } catch (IOException e) {
      throw new IllegalArgumentException(Refusals.cause(e), e);
    }
  }

  /** A {@code Double} if that prints as the same number, and otherwise a {@code BigDecimal}. */
  static Number fraction(JsonParser in) throws IOException {
    String text = in.getText();
    double near = Double.parseDouble(text);
    if (Double.toString(near).equals(text)) {
      return near;
    }
    BigDecimal exact = new BigDecimal(text);
    // Before Java 19, Double.toString may print more digits than it needs.
    boolean holds =
        Double.isFinite(near)
            && exact.compareTo(new BigDecimal(NumberOutput.toString(near, true))) == 0;
    return holds ? (Number) near : exact;
  }

  private @Nullable Object valueOf(JsonParser in, @Nullable JsonToken token) throws IOException {
    if (token == null) {
      throw new JsonParseException(in, "the JSON is empty");
    }
    return switch (token) {
      case START_OBJECT -> {
        Map<String, @Nullable Object> names = new LinkedHashMap<>();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
          names.put(name, valueOf(in, in.nextToken()));
        }
        yield names;
      }
      case START_ARRAY -> {
        List<@Nullable Object> items = new ArrayList<>();
        for (JsonToken next = in.nextToken(); next != JsonToken.END_ARRAY; next = in.nextToken()) {
          items.add(valueOf(in, next));
        }
        yield items;
      }
      case VALUE_NUMBER_FLOAT -> fractionOf(in);
      case VALUE_NUMBER_INT -> in.getNumberValue();
      case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
      case VALUE_NULL -> null;
      default -> in.getText();
    };
  }

  private Object fractionOf(JsonParser in) throws IOException {
    if (this == FOR_BUS) {
      return fraction(in) instanceof Double near ? near : in.getText();
    }
    BigDecimal exact = in.getDecimalValue();
    // A decimal has no negative zero.
    return exact.signum() == 0 && in.getText().startsWith("-") ? (Object) (-0.0) : exact;
  }
}
