(define (main text)
  (car 1))
