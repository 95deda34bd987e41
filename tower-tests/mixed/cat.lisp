; A Cat interpreter: integers, booleans, quotations and global definitions.
; `main` takes a program's characters and gives its final stack, bottom first.

(define (main text)
  (let ((parsed (parse (tokenize text 1) '() '() 'end 1)))
    (show-stack (run (car parsed) '() (second parsed)) '())))

(define (second xs) (car (cdr xs)))
(define (third xs) (car (cdr (cdr xs))))
(define (drop-2 xs) (cdr (cdr xs)))
(define (reverse-onto xs tail) (if (null? xs) tail (reverse-onto (cdr xs) (cons (car xs) tail))))

;; Tokens: (number-or-symbol . line)

(define (tokenize text line)
  (cond ((null? text) '())
        ((comment? text) (tokenize (skip-line text) line))
        ((eq? (car text) #\newline) (tokenize (cdr text) (+ line 1)))
        ((blank? (car text)) (tokenize (cdr text) line))
        ((bracket? (car text)) (cons (cons (list->symbol (list (car text))) line) (tokenize (cdr text) line)))
        (else (tokenize-word text '() line))))

(define (tokenize-word text seen line)
  (if (or (null? text) (or (comment? text) (or (blank? (car text)) (bracket? (car text)))))
      (cons (cons (atom (reverse-onto seen '())) line) (tokenize text line))
      (tokenize-word (cdr text) (cons (car text) seen) line)))

(define (blank? c) (case c ((#\space #\tab #\newline) #t) (else #f)))
(define (bracket? c) (case c ((#\[ #\] #\{ #\} #\:) #t) (else #f)))
(define (comment? text) (and (eq? (car text) #\/) (and (pair? (cdr text)) (eq? (second text) #\/))))
(define (skip-line text) (if (or (null? text) (eq? (car text) #\newline)) text (skip-line (cdr text))))

(define (atom chars)
  (let ((negative (and (eq? (car chars) #\-) (pair? (cdr chars))))
        (n (digits (if negative (cdr chars) chars) 0)))
    (cond ((not n) (list->symbol chars))
          (negative (- 0 n))
          (else n))))

(define (digits chars n)
  (if (null? chars)
      n
      (let ((digit (- (char->integer (car chars)) 48)))
        (and (and (>= digit 0) (<= digit 9)) (digits (cdr chars) (+ (* n 10) digit))))))

;; Terms: (push value) or (word name line). A quotation is its list of terms.

; Reads up to `closer`, opened on line `from`. Gives (terms dictionary remaining-tokens).
(define (parse tokens terms words closer from)
  (if (null? tokens)
      (if (eq? closer 'end)
          (list (reverse-onto terms '()) words '())
          (reject from "expected a closing '" closer "'"))
      (let ((token (car (car tokens))) (line (cdr (car tokens))) (rest (cdr tokens)))
        (case token
          (("]" "}") (if (eq? token closer)
                         (list (reverse-onto terms '()) words rest)
                         (reject line "unexpected '" token "'")))
          (("[") (let ((inner (parse rest '() words "]" line)))
                   (parse (third inner) (cons (list 'push (car inner)) terms) (second inner) closer from)))
          (("{") (let ((inner (parse rest '() words "}" line)))
                   (parse (third inner) (reverse-onto (car inner) terms) (second inner) closer from)))
          ((define) (let ((inner (parse (definition-body rest line) '() words "}" line))
                          (entry (cons (car (car rest)) (car inner))))
                      (parse (third inner) terms (cons entry (second inner)) closer from)))
          (else (let ((term (if (number? token) (list 'push token) (list 'word token line))))
                  (parse rest (cons term terms) words closer from)))))))

; Skips a definition's name and its type annotation.
(define (definition-body tokens line)
  (cond ((null? tokens) (reject line "this definition has no body"))
        ((eq? (car (car tokens)) "{") (cdr tokens))
        (else (definition-body (cdr tokens) line))))

;; Evaluation. The stack is a list, top first.

(define (run terms stack words)
  (cond ((null? terms) stack)
        ((null? (cdr terms)) (step (car terms) stack words))
        (else (run (cdr terms) (step (car terms) stack words) words))))

(define (step term stack words)
  (if (eq? (car term) 'push)
      (cons (second term) stack)
      (let ((entry (find (second term) words)))
        (if entry (run (cdr entry) stack words) (builtin term stack words)))))

(define (find name words)
  (cond ((null? words) #f)
        ((eq? name (car (car words))) (car words))
        (else (find name (cdr words)))))

(define (builtin word s words)
  (case (second word)
    ((pop) (cdr (need word (list any?) s)))
    ((dup) (cons (car (need word (list any?) s)) s))
    ((swap) (cons (second (need word (list any? any?) s)) (cons (car s) (drop-2 s))))
    ((+ add) (binary word number? + s))
    ((- sub) (binary word number? - s))
    ((* mul) (binary word number? * s))
    ((/ div) (binary word number? (dividing word div) s))
    ((% mod) (binary word number? (dividing word mod) s))
    ((inc) (unary word number? (lambda (n) (+ n 1)) s))
    ((dec) (unary word number? (lambda (n) (- n 1)) s))
    ((== = eq) (binary word number? = s))
    ((< lt) (binary word number? < s))
    ((> gt) (binary word number? > s))
    ((<= lteq) (binary word number? <= s))
    ((>= gteq) (binary word number? >= s))
    ((true) (cons #t s))
    ((false) (cons #f s))
    ((not) (unary word boolean? not s))
    ((and) (binary word boolean? (lambda (a b) (and a b)) s))
    ((or) (binary word boolean? (lambda (a b) (or a b)) s))
    ((i) (run (car (need word (list quotation?) s)) (cdr s) words))
    ((dip) (cons (second (need word (list quotation? any?) s)) (run (car s) (drop-2 s) words)))
    ((if) (if (third (need word (list quotation? quotation? boolean?) s))
              (run (second s) (cdr (drop-2 s)) words)
              (run (car s) (cdr (drop-2 s)) words)))
    ((while) (loop word (second (need word (list quotation? quotation?) s)) (car s) (drop-2 s) words))
    (else (reject (third word) "unknown word '" (second word) "'"))))

(define (loop word body condition stack words)
  (let ((tested (need word (list boolean?) (run condition stack words))))
    (if (car tested)
        (loop word body condition (run body (cdr tested) words) words)
        (cdr tested))))

(define (unary word kind? f s) (cons (f (car (need word (list kind?) s))) (cdr s)))
(define (binary word kind? f s) (cons (f (second (need word (list kind? kind?) s)) (car s)) (drop-2 s)))

(define (dividing word f)
  (lambda (a b) (if (= b 0) (reject (third word) "'" (second word) "': division by zero") (f a b))))

(define (any? value) #t)
(define (quotation? value) (or (null? value) (pair? value)))

; Gives the stack, if its top values pass these tests.
(define (need word tests stack)
  (cond ((null? tests) stack)
        ((null? stack) (reject (third word) "stack underflow in '" (second word) "'"))
        (((car tests) (car stack)) (and (need word (cdr tests) (cdr stack)) stack))
        (else (reject (third word) "wrong type for '" (second word) "'"))))

(define (show-stack stack shown)
  (if (null? stack) shown (show-stack (cdr stack) (cons (show (car stack)) shown))))

(define (show value)
  (cond ((number? value) value)
        ((boolean? value) (if value 'true 'false))
        (else "[...]")))
