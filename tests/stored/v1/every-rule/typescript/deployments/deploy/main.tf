resource "aws_lb_target_group" "mcp" {
  stickiness {
    type    = "lb_cookie"
    enabled = true
  }
}

resource "aws_lb_target_group" "tiles" {
  stickiness {
    type    = "lb_cookie"
    enabled = false
  }
}
