package dev.silt.internal.report;

import dev.silt.internal.util.Json;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/**
 * An element of a page. Texts and attribute values are escaped when it is written, so they stay
 * text.
 */
record Page(String tag, Map<String, Object> attributes, List<?> children) {
  /** A child is a page, a list of children, or anything else as text. */
  static Page of(String tag, Object... children) {
    return new Page(tag, Map.of(), List.of(children));
  }

  Page with(Object... namesAndValues) {
    return new Page(tag, Json.of(namesAndValues), children);
  }

  String html() {
    StringWriter text = new StringWriter();
    try {
      XMLStreamWriter out = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      write(this, out);
      out.close();
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
    return "<!DOCTYPE html>\n" + text;
  }

  private static void write(Object node, XMLStreamWriter out) throws XMLStreamException {
    if (node instanceof Page page) {
      if (page.children.isEmpty()) {
        out.writeEmptyElement(page.tag);
      } else {
        out.writeStartElement(page.tag);
      }
      for (Map.Entry<String, Object> attribute : page.attributes.entrySet()) {
        out.writeAttribute(attribute.getKey(), attribute.getValue().toString());
      }
      if (!page.children.isEmpty()) {
        write(page.children, out);
        out.writeEndElement();
      }
    } else if (node instanceof List<?> all) {
      for (Object child : all) {
        write(child, out);
      }
    } else {
      out.writeCharacters(node.toString());
    }
  }
}
