# GDB runs a post hook only if its command raised no error. The harness wraps every
# command in `maintenance with`, which nothing else uses, so one hook covers them all.
# It evaluates no GDB expression, which would build a frame and so read from the board.
python completed_count = 0
define maintenance hookpost-with
  python completed_count += 1
  echo <<completed>>
end
