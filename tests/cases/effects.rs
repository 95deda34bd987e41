//! Files, arguments and exit statuses.

use crate::command::{Run, directory, lsm, take, write};

fn eval(source: &str, args: &[&str]) -> Run {
    write("effects.lz", source);
    lsm(&[&["eval", "effects.lz", "--"], args].concat())
}

#[test]
fn a_file_is_written_appended_to_and_read_back() {
    let source = r#"main = writeFile "note" "één\n" >> appendFile "note" "λ\n" >> readFile "note" >>= print . length"#;
    assert_eq!(eval(source, &[]).output(), "6\n");
    assert_eq!(take("note"), "één\nλ\n");
}

#[test]
fn each_handle_has_its_own_place_and_mode() {
    let source = r#"import Control.Exception
import System.IO
import System.IO.Error
refused action = (action >> putStrLn "allowed") `catch` \e -> putStrLn (if isEOFError e then "end" else "refused")
main = do
  withFile "note" WriteMode (\h -> mapM_ (hPrint h) [1 .. 3000])
  [a, b] <- mapM (openFile "note") [ReadMode, ReadWriteMode]
  mapM hGetLine [a, a, b] >>= print
  hPutStr b "x" >> hSeek b SeekFromEnd (-5) >> hGetLine b >>= putStrLn
  (,) <$> hTell a <*> hFileSize b >>= print
  mapM_ refused [() <$ hGetLine b, hPutStr a "y", hClose b, hClose b, hPutStr b "y"]
  refused (withFile "note" AppendMode (\h -> hPutStr h "last" >> ioError (userError "stop")))
"#;
    let wanted = "[\"1\",\"2\",\"1\"]\n3000\n(4,13893)\nend\nrefused\nallowed\nallowed\nrefused\nrefused\n";
    assert_eq!(eval(source, &[]).output(), wanted);
    let text = take("note");
    assert!(text.starts_with("1\nx\n3\n") && text.ends_with("3000\nlast"));
}

#[test]
fn hot_writes_go_each_to_its_own_handle_and_stop_when_that_closes() {
    let source = r#"import Control.Exception
import System.IO
main = do
  [a, b] <- mapM (\name -> openFile name WriteMode) ["text", "bytes"]
  hSetBinaryMode b True
  mapM_ (\n -> hPutStr a ("é" ++ show n) >> hPutStr b "éx" >> putStr (take (n `mod` 2) "o")) [1 .. 50000]
  hClose b >> hPutStr a (replicate 100000 '.') >> hClose a
  hPutStr a "late" `catch` \e -> const (putStr "refused") (show e)
"#;
    assert_eq!(eval(source, &[]).output(), "o".repeat(25_000) + "refused");
    assert_eq!(take("text"), String::from_iter((1..=50_000).map(|n| format!("é{n}"))) + &".".repeat(100_000));
    assert_eq!(std::fs::read(directory().join("bytes")).unwrap(), b"\xe9x".repeat(50_000));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_fails_the_write_that_meets_it() {
    let source = r#"import Control.Exception
import System.IO
attempt action = (action >> putStrLn "written") `catch` \e -> const (putStrLn "refused") (show e)
main = do
  attempt (writeFile "warm" (replicate 500000 'a'))
  attempt (writeFile "/dev/full" (repeat 'a'))
  mapM_ (\n -> attempt (writeFile "/dev/full" (replicate n 'a'))) [1, 8193, 9000]
  attempt (writeFile "warm" (replicate 500000 'a'))
"#;
    assert_eq!(eval(source, &[]).output(), format!("written\n{}written\n", "refused\n".repeat(4)));
}

#[test]
fn a_file_that_is_not_utf8_is_named() {
    std::fs::write(directory().join("latin.txt"), b"caf\xe9").unwrap();
    eval(r#"main = readFile "latin.txt" >>= putStr"#, &[]).assert_fails(1, &["effects.lz:1", "latin.txt", "UTF-8"]);
}

#[test]
fn arguments_arrive_unchanged() {
    let run = eval("import System.Environment\nmain = getArgs >>= mapM_ putStrLn", &["two words", "", "--stats", "λ"]);
    assert_eq!(run.output(), "two words\n\n--stats\nλ\n");
}

#[test]
fn exit_keeps_earlier_output_and_skips_later() {
    let run = eval("import System.Exit\nmain = putStr \"before\" >> exitWith (ExitFailure 7) >> putStr \"after\"", &[]);
    assert_eq!((run.status, &*run.out, &*run.err), (Some(7), "before", ""));
}

#[test]
fn output_before_a_failure_is_kept() {
    let run = eval("main = mapM_ (print . div 6) [3, 2, 1, 0]", &[]);
    assert_eq!(run.out, "2\n3\n6\n");
    run.assert_fails(1, &["effects.lz:1", "zero"]);
}
