package io.corral.impl.codec;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import io.corral.impl.config.Text;
import java.io.IOException;
import java.util.List;

/** Says why a value cannot be stored: where in it the trouble lies, and the way out. */
final class Refusals {
  static final String WAYS_OUT =
      "change its type, mark it transient or @JsonIgnore, or give it a serializer and a deserializer";
  static final String DECLARE_IT =
      "declare its exact type (a generic one with a TypeReference), make the declared type sealed,"
          + " or use @JsonTypeInfo(use = NAME) with @JsonSubTypes";

  private static final String FLATTEN = "hold the objects in a list, and refer to them by id";

  // A failed load's message is cut at 400 characters, and the way out comes last.
  private static final int LONGEST_PATH = 120;
  private static final int LONGEST_CAUSE = 140;

  private Refusals() {}

  static IllegalArgumentException of(JavaType root, Comparison.Difference difference) {
    return new IllegalArgumentException(place(root, difference.path()) + " " + difference.fault());
  }

  static IllegalArgumentException of(JavaType root, IOException failure) {
    return new IllegalArgumentException(place(root, failure) + " " + fault(failure), failure);
  }

  static IllegalArgumentException byTheMapper(JavaType root, IOException failure) {
    return new IllegalArgumentException(
        ("%s cannot be written by your ObjectMapper (%s); give the mapper a module or a serializer"
                + " for it, or mark it @JsonIgnore")
            .formatted(place(root, failure), cut(cause(failure), LONGEST_CAUSE)),
        failure);
  }

  private static String place(JavaType root, IOException failure) {
    StringBuilder path = new StringBuilder();
    for (JsonMappingException.Reference step :
        failure instanceof JsonMappingException at
            ? at.getPath()
            : List.<JsonMappingException.Reference>of()) {
      String name = step.getFieldName();
      path.append(name == null ? "[" + step.getIndex() + "]" : "." + Text.escape(name));
    }
    return place(root, path.toString());
  }

  /** Takes back the advice that needs Jackson's annotations, for a model that sets them aside. */
  static RuntimeException withoutAnnotations(RuntimeException refusal) {
    String message = String.valueOf(refusal.getMessage());
    return new IllegalArgumentException(
        message.replace(WAYS_OUT, "change its type, or mark it transient"), refusal.getCause());
  }

  static IllegalArgumentException tooDeep(JavaType root) {
    return new IllegalArgumentException(nameOf(root) + " is nested too deeply; " + FLATTEN);
  }

  /** Jackson's own words, without its excerpt of the JSON. */
  static String cause(IOException failure) {
    return String.valueOf(
        failure instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : failure.getMessage());
  }

  private static String fault(IOException failure) {
    if (failure instanceof InvalidDefinitionException wrong
        && wrong.getType() != null
        && wrong.getType().isAbstract()
        && !wrong.getType().isContainerType()) {
      return "is declared as " + nameOf(wrong.getType()) + ", which is abstract; " + DECLARE_IT;
    }
    if (failure instanceof StreamConstraintsException
        || failure.getCause() instanceof StreamConstraintsException) {
      return "is too large (" + cut(cause(failure), LONGEST_CAUSE) + "); " + FLATTEN;
    }
    if (failure instanceof InvalidTypeIdException unknown) {
      return "is of a class that "
          + nameOf(unknown.getBaseType())
          + " does not list; "
          + DECLARE_IT;
    }
    return "cannot be stored (" + cut(cause(failure), LONGEST_CAUSE) + "); " + WAYS_OUT;
  }

  private static String place(JavaType root, String path) {
    return nameOf(root) + cut(path, LONGEST_PATH);
  }

  private static String nameOf(JavaType type) {
    return type.getRawClass().getSimpleName();
  }

  private static String cut(String text, int longest) {
    return text.length() <= longest
        ? text
        : text.substring(0, longest / 2) + "..." + text.substring(text.length() - longest / 2);
  }
}
