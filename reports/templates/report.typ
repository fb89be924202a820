// The document arrives as JSON and is only ever read as data: nothing here calls eval.
#let doc = json(bytes(sys.inputs.document))

#let (muted, rule, shade) = (rgb("#5d636d"), rgb("#d3d6dc"), rgb("#f4f5f7"))
#let tones = (
  good: rgb("#00694d"), fair: rgb("#0b5c96"), bad: rgb("#ad4100"), open: rgb("#7d5c00"), plain: muted,
)
#let tint(tone) = tones.at(tone).lighten(90%)

#set document(title: doc.title, date: none)
#set page(paper: "a4", margin: (x: 19mm, top: 17mm, bottom: 19mm), footer: context {
  set text(8pt, fill: muted)
  [#doc.title · #doc.subtitle #h(1fr) #counter(page).display("1 / 1", both: true)]
})
#set text(10pt, font: ("Libertinus Serif", "New Computer Modern Math"), lang: "en")
#set par(leading: 0.55em, spacing: 0.75em)
#set list(indent: 0pt, body-indent: 0.4em)
#show math.equation: set text(0.95em)
#show raw: set text(7.6pt)
#show heading.where(level: 1): set text(13pt)
#show heading.where(level: 1): set block(above: 1.3em, below: 0.7em)
#show heading.where(level: 2): set text(11pt)

// A long name or path may break anywhere, so that it stays on the page.
#let breakable(words) = if words.len() < 45 { words } else {
  words.replace(regex("\S{45,}"), found => found.text.clusters().join("\u{200b}"))
}

#let sign(s) = {
  let parts = s.parts.map(sign)
  if s.tag in ("mi", "mo") { [#symbol(s.text)] }
  else if s.tag == "upright" { math.class("normal", math.upright(s.text)) }
  else if s.tag in ("mn", "mtext") { [#s.text] }
  else if s.tag == "word" { math.op(s.text) }
  else if s.tag == "mspace" { h(0.17em) }
  else if s.tag == "mfrac" { math.frac(..parts) }
  else if s.tag == "msqrt" { math.sqrt(..parts) }
  else if s.tag == "mover" { math.accent(parts.first(), sym.macron) }
  else if s.tag == "msub" { math.attach(math.scripts(parts.first()), b: parts.last()) }
  else if s.tag == "msup" { math.attach(math.scripts(parts.first()), t: parts.last()) }
  else if s.tag == "msubsup" { math.attach(parts.first(), b: parts.at(1), t: parts.last()) }
  else if s.tag == "mtr" { $display(#parts.first()) & quad #parts.last()$ }
  else if s.tag == "cases" { math.cases(gap: 0.5em, ..parts) }
  else if s.tag == "tall" { math.lr(parts.join()) }
  else if s.tag == "fenced" {
    math.class("opening", parts.first()) + parts.slice(1, -1).join() + math.class("closing", parts.last())
  } else { parts.sum(default: []) }
}

#let formula(node, large: false) = if node.pieces == () { breakable(node.text) } else {
  let body = node.pieces.map(sign).join()
  math.equation(if large { math.display(body) } else { body })
}

// A line may break between the pieces of a formula, and nowhere else.
#let piecewise(node, large: false) = if node.pieces == () { (formula(node),) } else {
  let open-ended(piece) = (..piece, parts: (..piece.parts, (tag: "mtext", text: "\u{200b}", parts: ())))
  let pieces = (..node.pieces.slice(0, -1).map(open-ended), node.pieces.last())
  pieces.map(piece => box(formula((pieces: (piece,)), large: large)))
}

// A piece that is too wide is made smaller; if that is not enough, the plain text is shown.
#let fitted(node, room, large) = {
  let body = formula(node, large: large)
  if measure(body).width <= 0.98 * room.width { return box(body) }
  let pieces = piecewise(node, large: large)
  let share = 0.97 * room.width / calc.max(..pieces.map(piece => measure(piece).width))
  if node.pieces == () or share < 0.6 { return breakable(node.text) }
  text(calc.min(1, share) * 1em, pieces.join())
}

// Formulas share a line while they fit.
#let display(formulas) = layout(room => {
  set par(leading: 0.7em)
  show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
  formulas.map(node => fitted(node, room, true)).join(h(2.4em, weak: true) + sym.zws)
})

#let inline(node) = {
  if type(node) == str { breakable(node) }
  else if type(node) == array { node.map(inline).sum(default: []) }
  else if node.type == "math" {
    show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds") if node.large
    let long = node.text.clusters().len() > 70
    box(if long { layout(room => fitted(node, room, node.large)) } else { formula(node, large: node.large) })
  }
  else if node.type == "badge" {
    let label = text(0.92em, weight: "bold", fill: tones.at(node.tone), node.text)
    box(fill: tint(node.tone), inset: (x: 0.3em), outset: (y: 0.24em), radius: 1.5pt, label)
  } else if node.type == "meter" {
    box(width: 20mm, height: 4pt, fill: rule, rect(width: node.share * 100%, height: 4pt, fill: tones.at(node.tone)))
  } else if node.type == "link" {
    if node.anchor in doc.anchors { link(label(node.anchor), text(fill: tones.fair, inline(node.body))) }
    else { inline(node.body) }
  } else {
    let styles = (strong: strong, code: raw, muted: text.with(fill: muted), sub: sub.with(typographic: false), sup: super.with(typographic: false))
    styles.at(node.style)(breakable(node.text))
  }
}

#let cells(node, widths) = {
  set par(leading: 0.45em)
  table(
    columns: widths,
    align: node.columns.map(column => horizon + if column.right { right } else { left }),
    stroke: none,
    inset: (x: 0.55em, y: if node.rows.len() > 30 { 0.35em } else { 0.47em }),
    fill: (_, row) => if row > 0 and calc.even(row) { shade },
    table.header(
      table.hline(stroke: 0.8pt),
      ..node.columns.map(column => strong(inline(column.name))),
      table.hline(stroke: 0.4pt),
    ),
    ..node.rows.map(row => row.map(inline)).flatten(),
    table.hline(stroke: 0.8pt),
  )
}

// Unless a column may wrap, all grow or shrink together until the table fills the line.
#let ruled(node) = {
  set text(9pt)
  if node.columns.any(column => column.wide) {
    cells(node, node.columns.map(column => if column.wide { 1fr } else { auto }))
  } else { layout(room => {
    let widths = node.columns.enumerate().map(((k, column)) => {
      let contents = (..column.name.split(" ").map(strong), ..node.rows.map(row => row.at(k)).dedup().map(inline))
      calc.max(..contents.map(each => measure(each).width)) / 1pt + 11
    })
    set text(calc.min(1, room.width / 1pt / widths.sum()) * 1em)
    cells(node, widths.map(width => width * 1fr))
  }) }
}

#let picture(node) = {
  show figure.caption: it => align(left, text(8.5pt, par(justify: true)[
    *Figure #context it.counter.display(). #node.title.* #it.body
  ]))
  let drawing = image(bytes(doc.pictures.at(node.name)), format: "svg", alt: node.title)
  figure(drawing, caption: inline(node.caption))
}

#let blocks(nodes, narrow: false) = for node in nodes {
  if node.type == "paragraph" {
    par(if node.small { text(8.5pt, fill: muted, inline(node.body)) } else { inline(node.body) })
  } else if node.type == "items" {
    let items = node.items.map(inline)
    if node.marker == "bullet" { list(..items) }
    else if node.marker == "number" {
      show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
      enum(spacing: 0.7em, ..items)
    }
    else { par(items.join(linebreak())) }
  } else if node.type == "display" { display(node.formulas) }
  else if node.type == "code" {
    block(fill: shade, width: 100%, inset: (x: 3pt), outset: (y: 3pt), raw(breakable(node.text)))
  } else if node.type == "table" { block(breakable: node.rows.len() > 8, ruled(node)) }
  else if node.type == "facts" {
    let row((name, body)) = {
      let centred = body.first().type == "display"
      let label = text(8.5pt, fill: muted, top-edge: 6.5pt, smallcaps(lower(name)))
      (grid.cell(align: if centred { horizon } else { top }, label), blocks(body))
    }
    let first = if narrow { 13mm } else { 23mm }
    grid(columns: (first, 1fr), row-gutter: 0.85em, ..node.rows.map(row).flatten())
  } else if node.type == "panels" {
    block(breakable: false, below: 1em, grid(
      columns: (1fr,) * node.panels.len(), column-gutter: 3mm, inset: 6pt, fill: shade,
      stroke: (x, _) => (top: 1pt + tones.at(node.panels.at(x).tone)),
      ..node.panels.map(panel => {
        set text(9pt)
        block(below: 1em, text(fill: tones.at(panel.tone), strong(inline(panel.title))))
        blocks(panel.blocks, narrow: true)
      }),
    ))
  } else if node.type == "counts" {
    grid(
      columns: (1fr,) * node.counts.len(), column-gutter: 2mm, inset: 6pt, fill: shade, align: center,
      ..node.counts.map(((count, badge)) => [
        #text(17pt, weight: "bold", fill: tones.at(badge.tone), str(count)) #h(2pt) #badge.text
      ]),
    )
  } else if node.type == "figures" {
    for pair in node.figures.chunks(2) {
      block(breakable: false, above: 1.2em, below: 1.4em, grid(
        columns: (1fr,) * pair.len(), column-gutter: 5mm, ..pair.map(picture),
      ))
    }
  }
}

#let titled(section, level) = [#heading(level: level, inline(section.title))#label(section.anchor)]

#let entry(part) = {
  let body = {
    block(sticky: true, width: 100%, stroke: (top: 0.4pt + rule), inset: (top: 8pt), below: 1em, {
      titled(part, 2)
      let source = text(9pt, fill: muted, breakable(part.source))
      if part.name != "" { (..part.badges.map(inline), raw(breakable(part.name)), source).join(h(5pt)) }
    })
    blocks(part.blocks)
  }
  block(above: 1.3em, body)
}

#let contents = {
  heading(outlined: false, bookmarked: true)[Contents]
  set text(9.5pt)
  outline(title: none, depth: 1)
}

#text(20pt, weight: "bold", doc.title) #h(1fr) #text(9pt, fill: muted, breakable(doc.subtitle))

#for answer in doc.answers {
  let edge = (left: 2.5pt + tones.at(answer.tone))
  block(width: 100%, fill: tint(answer.tone), stroke: edge, inset: 7pt, inline(answer.text))
}

#for (position, section) in doc.sections.enumerate() {
  titled(section, 1)
  // An opening paragraph stays with what it introduces.
  let opening = int(section.blocks.at(0, default: (type: "")).type == "paragraph")
  if opening == 1 { block(sticky: true, blocks(section.blocks.slice(0, 1))) }
  blocks(section.blocks.slice(opening))
  section.sections.map(entry).join()
  if position == 0 and doc.anchors.len() > 12 { block(breakable: false, above: 1.5em, contents) }
}
